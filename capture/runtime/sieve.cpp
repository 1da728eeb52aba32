#include "capture/runtime/sieve.h"

#include "capture/runtime/arena.h"
#include "capture/runtime/caller_chains.h"
#include "capture/runtime/snapshot.h"
#include "capture/runtime/spin_lock.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

/// From glibc 2.35 on. It takes no lock.
extern "C" [[gnu::weak]] int findObject(void *address,
                                        void *result) asm("_dl_find_object");

namespace invivo::runtime {
namespace {

using protocol::Operand;
using protocol::Sieve;
using protocol::Traits;

/// Of the data. The rest only counts through the length.
constexpr std::uint64_t longestHashed = 4096;
/// In the cost of a call that is turned down. The collector hears of the effort
/// this often, and can then end it.
constexpr std::uint64_t effortPerReport = 1 << 15;
constexpr std::uint64_t effortOfUnwinding = 64;

struct Watch {
  Sieve sieve;
  std::uint64_t calls;
  std::uint64_t effort;
};

/// Zeros are its first state. A forked child gets zeros, which keeps it out of
/// the snapshots.
struct Memory {
  /// Not the heap's, which a signal handler may need, or may leave held by a
  /// jump.
  SpinLock lock;
  /// By point, plus one.
  std::array<std::uint32_t, 1024> points;
  std::array<Watch, 1024> watches;
  std::array<std::uint64_t, 1 << 13> seen;
  CallerChains chains;
};

constinit std::atomic<Memory *> memory = nullptr;

void createMemory() {
  const long start =
      rawSyscall(SYS_mmap, 0, sizeof(Memory), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start < 0)
    return;
  rawSyscall(SYS_madvise, start, sizeof(Memory), MADV_WIPEONFORK);
  if (Memory *none = nullptr;
      !memory.compare_exchange_strong(none, pointerAt<Memory>(start)))
    rawSyscall(SYS_munmap, start, sizeof(Memory));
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
  CallReader(const Registers &registers, const CallerChain &chain)
      : registers(registers), chain(chain) {}

  /// Returns the effort.
  std::uint64_t read(const Sieve &sieve, Address slots, Traits &traits) const {
    traits.callers = chain.hash();
    std::size_t count = 0;
    for (std::size_t i = 0; i < sieve.partCount; ++i) {
      const Operand &part = sieve.parts[i];
      const std::string_view bytes = bytesOf(part, slots);
      for (std::size_t at = 0; at < part.size; at += 8)
        traits.state[count++] = protocol::plainWord(bytes, at);
    }
    return 1 + count / 16 +
           (sieve.wanted == Sieve::Data::None ? 0 : readData(sieve, traits));
  }

private:
  std::uint64_t readableAt(Address address) const {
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
    return {pointerAt<char>(address), std::min(size, readableAt(address))};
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

  std::uint64_t readData(const Sieve &sieve, Traits &traits) const {
    const bool isString = sieve.length.kind == Operand::Kind::None;
    traits.dataStart = protocol::wordAt(bytesOf(sieve.data), 0);
    std::string_view bytes = bytesAt(traits.dataStart, protocol::largestSeed);
    if (bytes.empty())
      return 0;
    const std::uint64_t size =
        isString
            ? std::min(bytes.find('\0'), bytes.size())
            : protocol::wordAt(bytesOf(sieve.length), 0) * sieve.elementSize;
    if (isString ? size < bytes.size() : size <= bytes.size())
      traits.dataSize = size;
    bytes.remove_suffix(bytes.size() -
                        std::min({bytes.size(), size, longestHashed}));
    if (sieve.wanted == Sieve::Data::NewShapes) {
      traits.data = protocol::shapeOf(bytes, size);
      return bytes.size() / 64;
    }
    traits.data = protocol::hashOf(bytes, size);
    return bytes.size() / 256;
  }

  const Registers &registers;
  const CallerChain &chain;
};

bool isNovel(std::uint32_t point, Watch &watch, const Traits &traits) {
  const Sieve &sieve = watch.sieve;
  std::uint64_t context = traits.callers;
  for (std::size_t i = 0; i < sieve.wordCount; ++i)
    context = protocol::mix(context, traits.state[i] & ~sieve.noise[i]);
  // Data that cannot be read from here is sampled, ever more rarely.
  constexpr std::uint64_t firstSamples = 32;
  ++watch.calls;
  const bool hasNewData =
      sieve.wanted != Sieve::Data::None &&
      (traits.data != 0
           ? isNew(point, traits.data)
           : watch.calls <= firstSamples || std::has_single_bit(watch.calls));
  return isNew(point, context) || hasNewData;
}

/// Not for long: a signal handler may have interrupted the lock's holder.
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

bool passesSieve(const Registers &registers, const ArmedSlot &slot) {
  const std::uint32_t point = slot.arming.point;
  bool passes = true;
  bool needsCallers = false;
  const auto sift = [&] {
    Watch *watch = findWatch(point, false);
    passes = !watch || watch->sieve.mode == Sieve::Mode::EveryCall;
    if (passes)
      return;
    const CallerChain *chain = memory.load()->chains.find(registers.rsp);
    needsCallers = !chain;
    if (needsCallers) {
      watch->effort += effortOfUnwinding;
      return;
    }
    Traits traits;
    watch->effort += CallReader(registers, *chain)
                         .read(watch->sieve, slot.table->slots, traits);
    passes = isNovel(point, *watch, traits) || watch->effort >= effortPerReport;
  };
  if (ifUnlocked(sift) && needsCallers) {
    learnCallers(registers);
    ifUnlocked(sift);
  }
  return passes;
}

Traits describeCall(const Registers &registers, const ArmedSlot &slot,
                    const Sieve &sieve) {
  Traits traits;
  traits.state = {};
  ifUnlocked([&] {
    Watch *watch = findWatch(slot.arming.point, true);
    const CallerChain *chain = memory.load()->chains.find(registers.rsp);
    if (!watch || !chain)
      return;
    watch->sieve = sieve;
    CallReader(registers, *chain).read(sieve, slot.table->slots, traits);
    traits.effort = std::exchange(watch->effort, 0);
    // So that the next call like it does not pass.
    --watch->calls;
    isNovel(slot.arming.point, *watch, traits);
  });
  return traits;
}

} // namespace invivo::runtime
