#include "capture/runtime/call_filter.h"

#include "capture/runtime/arena.h"
#include "capture/runtime/caller_chains.h"
#include "capture/runtime/host_memory.h"
#include "capture/runtime/snapshot.h"
#include "capture/runtime/spin_lock.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <optional>
#include <utility>

/// From glibc 2.35 on. It takes no lock.
extern "C" [[gnu::weak]] int findObject(void *address,
                                        void *result) asm("_dl_find_object");

namespace invivo::runtime {
namespace {

using protocol::CallFilter;
using protocol::Operand;
using protocol::Traits;

/// Of the data. The rest only counts through the length.
constexpr std::uint64_t longestHashed = 4096;
/// In the cost of a call that is turned down. The collector hears of the effort
/// this often, and can then end it.
constexpr std::uint64_t effortPerReport = 1 << 15;
constexpr std::uint64_t effortOfUnwinding = 256;
constexpr std::uint64_t effortOfProbe = 32;

struct Watch {
  CallFilter filter;
  std::uint64_t calls;
  std::uint64_t effort;
};

/// Zeros are its first state. A forked child gets zeros, which keeps it out of
/// the snapshots.
struct Memory {
  /// A lock of its own, since a signal handler may need the heap's, or may jump
  /// out and leave it held.
  SpinLock lock;
  /// By point, plus one.
  std::array<std::uint32_t, 1024> points;
  std::array<Watch, 1024> watches;
  std::array<std::uint64_t, 1 << 13> seen;
  CallerChains chains;
};

constinit std::atomic<Memory *> memory = nullptr;

void createMemory() {
  auto *created = mapUnsaved<Memory>();
  if (Memory *none = nullptr;
      created && !memory.compare_exchange_strong(none, created))
    rawSyscall(SYS_munmap, created, sizeof(Memory));
}

Watch *findWatch(std::uint32_t point, bool creates) {
  Memory &own = *memory;
  for (std::size_t i = 0; i < own.points.size(); ++i) {
    const std::size_t at = (point + i) % own.points.size();
    if (own.points[at] == 0 && creates)
      own.points[at] = point + 1;
    if (own.points[at] == point + 1)
      return &own.watches[at];
    if (own.points[at] == 0)
      break;
  }
  return nullptr;
}

/// A forgotten key only costs another offer.
bool isNew(std::uint32_t point, std::uint64_t hash) {
  auto &seen = memory.load()->seen;
  const std::uint64_t key = protocol::mix(hash, point);
  std::uint64_t &first = seen[key % seen.size()];
  std::uint64_t &second = seen[(key >> 32) % seen.size()];
  if (first == key || second == key)
    return false;
  (first == 0 ? first : second) = key;
  return true;
}

class CallReader {
public:
  CallReader(const Registers &registers, const CallerChain &chain,
             MemoryReader &reader)
      : registers(registers), chain(chain), reader(reader) {}

  /// Returns the effort.
  std::uint64_t read(const CallFilter &filter, Address slots,
                     Traits &traits) const {
    traits.callers = chain.hash();
    traits.isRecursive = chain.isRecursive;
    std::size_t count = 0;
    for (std::size_t i = 0; i < filter.partCount; ++i) {
      const Operand &part = filter.parts[i];
      const std::string_view bytes = bytesOf(part, slots);
      for (std::size_t at = 0; at < part.size; at += 8)
        traits.state[count++] = protocol::plainWord(bytes, at);
    }
    const std::uint64_t effort =
        filter.wanted == CallFilter::Data::None ? 0 : readData(filter, traits);
    return 1 + count / 16 + effort + reader.probes * effortOfProbe;
  }

private:
  /// Only memory that stays mapped unless the host itself takes it away, which
  /// the reader would notice.
  std::uint64_t mappedAt(Address address) const {
    if (address < pageSize)
      return 0;
    if (registers.rsp <= address && address < chain.stackTop)
      return chain.stackTop - address;
    if (const std::uint64_t rest = restOfBlock(address))
      return rest;
    std::array<std::uint64_t, 16> found;
    // A module can have holes.
    return findObject && findObject(pointerAt(address), found.data()) == 0
               ? pageSize - address % pageSize
               : 0;
  }

  std::string_view bytesAt(Address address, std::uint64_t size) const {
    return {pointerAt<char>(address),
            reader.readable(address, std::min(size, mappedAt(address)))};
  }

  /// Page by page, as most end in the first. Nothing if no end can be read.
  std::optional<std::uint64_t> lengthOfString(Address start) const {
    const Address end =
        start + std::min(mappedAt(start), protocol::largestSeed);
    for (Address at = start; at < end; at = alignUp(at + 1, pageSize)) {
      const std::string_view part(
          pointerAt<char>(at),
          reader.readable(at, std::min(end, alignUp(at + 1, pageSize)) - at));
      if (part.empty())
        break;
      if (const std::size_t length = part.find('\0'); length < part.size())
        return at + length - start;
    }
    return std::nullopt;
  }

  std::string_view bytesOf(const Operand &operand, Address slots = 0) const {
    const std::uint64_t &argument = registers.arguments[operand.argument];
    switch (operand.kind) {
    case Operand::Kind::Argument:
      return {reinterpret_cast<const char *>(&argument), operand.size};
    case Operand::Kind::Pointee:
      return bytesAt(argument + operand.offset, operand.size);
    case Operand::Kind::Global:
      // Another module may define the same point, with another layout.
      return bytesAt(slots + operand.offset, operand.size);
    case Operand::Kind::None:
      break;
    }
    return {};
  }

  bool isAtStart(const CallFilter &filter) const {
    // A host may have looked at the first bytes, to choose the parser.
    constexpr std::uint64_t magicSize = 16;
    if (filter.descriptor.kind != Operand::Kind::None) {
      ++reader.probes;
      const std::uint64_t offset =
          rawSyscall(SYS_lseek, protocol::wordAt(bytesOf(filter.descriptor), 0),
                     0, SEEK_CUR, 0, 0, protocol::ownCallMark);
      return offset <= magicSize;
    }
    const std::string_view file =
        bytesAt(protocol::wordAt(bytesOf(filter.stream), 0), sizeof(FILE));
    return !file.empty() &&
           protocol::wordAt(file, offsetof(FILE, _IO_read_ptr)) -
                   protocol::wordAt(file, offsetof(FILE, _IO_read_base)) <=
               magicSize;
  }

  std::uint64_t readData(const CallFilter &filter, Traits &traits) const {
    traits.isAtStart = isAtStart(filter);
    const bool isString = filter.length.kind == Operand::Kind::None;
    traits.dataStart = protocol::wordAt(bytesOf(filter.data), 0);
    const auto length = isString ? lengthOfString(traits.dataStart)
                                 : protocol::wordAt(bytesOf(filter.length), 0) *
                                       filter.elementSize;
    if (!length || traits.dataStart == 0)
      return 0;
    const std::uint64_t size = *length;
    const std::string_view bytes =
        bytesAt(traits.dataStart, std::min(size, longestHashed));
    if (bytes.empty() && size > 0)
      return 0;
    // It is the kernel that reads the rest, if it is wanted.
    if (size <= std::min(mappedAt(traits.dataStart), protocol::largestSeed))
      traits.dataSize = size;
    if (filter.wanted == CallFilter::Data::NewShapes) {
      traits.data = protocol::shapeOf(bytes, size);
      return bytes.size() / 64;
    }
    traits.data = protocol::hashOf(bytes, size);
    return bytes.size() / 256;
  }

  const Registers &registers;
  const CallerChain &chain;
  MemoryReader &reader;
};

bool isNovel(std::uint32_t point, Watch &watch, const Traits &traits) {
  const CallFilter &filter = watch.filter;
  std::uint64_t context = traits.callers;
  for (std::size_t i = 0; i < filter.wordCount; ++i)
    context = protocol::mix(context, traits.state[i] & ~filter.noise[i]);
  // Data that cannot be read from here is sampled, ever more rarely.
  constexpr std::uint64_t firstSamples = 32;
  watch.calls += traits.isRecursive ? 0 : 1;
  const bool hasNewData =
      filter.wanted != CallFilter::Data::None &&
      (traits.data != 0
           ? isNew(point, traits.data)
           : !traits.isRecursive &&
                 (traits.isAtStart || watch.calls <= firstSamples ||
                  std::has_single_bit(watch.calls)));
  return isNew(point, context) || hasNewData;
}

/// Gives up soon, since a signal handler may have interrupted the lock's
/// holder.
template <class Work> bool ifUnlocked(Work work) {
  if (!memory || !memory.load()->lock.lockSoon())
    return false;
  work();
  memory.load()->lock.unlock();
  return true;
}

} // namespace

void learnCallers(const Registers &registers) {
  if (!memory)
    createMemory();
  bool isKnown = true;
  ifUnlocked([&] { isKnown = memory.load()->chains.find(registers.rsp); });
  if (isKnown)
    return;
  const CallerChain chain = unwindCallers(registers.rsp);
  ifUnlocked([&] { memory.load()->chains.add(chain); });
}

bool passesFilter(const Registers &registers, const ArmedSlot &slot) {
  const std::uint32_t point = slot.arming.point;
  bool passes = true;
  bool needsCallers = false;
  const auto classify = [&] {
    Watch *watch = findWatch(point, false);
    passes = !watch || watch->filter.mode == CallFilter::Mode::EveryCall;
    if (passes)
      return;
    const CallerChain *chain = memory.load()->chains.find(registers.rsp);
    needsCallers = !chain;
    if (needsCallers) {
      watch->effort += effortOfUnwinding;
      return;
    }
    MemoryReader reader;
    if (!reader)
      return;
    Traits traits;
    watch->effort += CallReader(registers, *chain, reader)
                         .read(watch->filter, slot.table->slots, traits);
    passes = isNovel(point, *watch, traits) || watch->effort >= effortPerReport;
  };
  if (ifUnlocked(classify) && needsCallers) {
    learnCallers(registers);
    ifUnlocked(classify);
  }
  return passes;
}

Traits describeCall(const Registers &registers, const ArmedSlot &slot,
                    const CallFilter &filter) {
  Traits traits;
  traits.state = {};
  ifUnlocked([&] {
    Watch *watch = findWatch(slot.arming.point, true);
    const CallerChain *chain = memory.load()->chains.find(registers.rsp);
    if (!watch || !chain)
      return;
    watch->filter = filter;
    if (MemoryReader reader; reader)
      CallReader(registers, *chain, reader)
          .read(filter, slot.table->slots, traits);
    traits.effort = std::exchange(watch->effort, 0);
    // Records the call, so that the next one like it is filtered out.
    watch->calls -= traits.isRecursive ? 0 : 1;
    isNovel(slot.arming.point, *watch, traits);
  });
  return traits;
}

} // namespace invivo::runtime
