// Keeps the list of loaded files, and arms the slots that the collector names.
#include "capture/runtime/arena.h"
#include "capture/runtime/channel.h"
#include "capture/runtime/children.h"
#include "capture/runtime/malloc.h"
#include "capture/runtime/snapshot.h"
#include "capture/runtime/spin_lock.h"

#include <sys/mman.h>

#include <algorithm>

extern "C" void invivoPointEntry();

namespace invivo::runtime {
namespace {

using protocol::Arming;

/// What a slot points at: `lea armed(%rip), %r11; jmp *entry(%rip)`.
struct Trampoline {
  std::array<std::uint8_t, 16> code = {
      0x4c, 0x8d, 0x1d, 17, 0, 0, 0, 0xff, 0x25, 3, 0, 0, 0, 0xcc, 0xcc, 0xcc};
  Address entry = addressOf(&invivoPointEntry);
  ArmedSlot armed;
};
static_assert(offsetof(Trampoline, entry) == 13 + 3 &&
              offsetof(Trampoline, armed) == 7 + 17);

constinit Address firstTable = 0;
/// The collector's first answer. The loader runs one constructor at a time.
constinit std::span<const Arming> earlyArmings;

/// A variadic function that has been left for the runtime.
struct Diversion {
  Address function;
  /// Just below its frame. It tells this call from those of a signal handler.
  Address mark;
  /// It is on its way back in.
  bool isResuming;
};

constinit thread_local std::array<Diversion, 8> diversions{};
constinit thread_local std::size_t diversionCount = 0;

bool shouldDivertVariadic(Address function) {
  const Address mark = addressOf(__builtin_frame_address(0));
  std::size_t count = diversionCount;
  if (count > 0 && diversions[count - 1].isResuming &&
      diversions[count - 1].mark == mark &&
      diversions[count - 1].function == function) {
    diversionCount = count - 1;
    return false;
  }
  // Drop the entries of calls that a longjmp has left.
  while (count > 0 && mark - diversions[count - 1].mark < 8 * megabyte)
    --count;
  if (count == diversions.size())
    return false;
  // Twice, as a handler that comes in between uses the same place.
  diversions[count] = {function, mark};
  std::atomic_signal_fence(std::memory_order_seq_cst);
  diversionCount = count + 1;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  diversions[count] = {function, mark};
  return true;
}

/// The entry of the call that has reached the runtime with this stack pointer,
/// or null.
Diversion *diversionAt(Address stackPointer) {
  Diversion *last =
      diversionCount > 0 ? &diversions[diversionCount - 1] : nullptr;
  return last && !last->isResuming && stackPointer - last->mark < 8 * megabyte
             ? last
             : nullptr;
}

void setSlot(const ArmedSlot &slot, Address target) {
  __atomic_store_n(pointerAt<Address>(slot.table->slots) + slot.arming.function,
                   target, __ATOMIC_RELEASE);
}

template <class T> std::span<T> mapArray(std::size_t count) {
  const long start =
      rawSyscall(SYS_mmap, 0, count * sizeof(T), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start < 0 ? std::span<T>() : std::span(pointerAt<T>(start), count);
}

/// Returns false if `armings` says nothing of the file.
bool arm(FileTable &table, std::span<const Arming> armings) {
  const std::uint64_t file =
      protocol::hashOf({pointerAt<char>(table.manifest), table.manifestSize},
                       table.manifestSize);
  const auto isOwn = [&](const Arming &arming) { return arming.file == file; };
  const auto first = std::ranges::find_if(armings, isOwn);
  const std::span own(first, std::find_if_not(first, armings.end(), isOwn));
  if (own.empty() || own.front().function == Arming::noFunction)
    return !own.empty();
  const std::span trampolines = mapArray<Trampoline>(own.size());
  for (std::size_t i = 0; i < trampolines.size(); ++i)
    trampolines[i] = {.armed = {&table, own[i]}};
  if (rawSyscall(SYS_mprotect, trampolines.data(), trampolines.size_bytes(),
                 PROT_READ | PROT_EXEC) != 0)
    return true;
  pointerAt<SlotControl>(table.control)->shouldDivertVariadic =
      addressOf(&shouldDivertVariadic);
  for (const Trampoline &trampoline : trampolines)
    setSlot(trampoline.armed, addressOf(&trampoline));
  return true;
}

} // namespace

extern "C" {

[[gnu::visibility("default")]] void
registerFile(FileTable *table) asm(INVIVO_REGISTER_SYMBOL);
[[gnu::visibility("default")]] void
unregisterFile(FileTable *table) asm(INVIVO_UNREGISTER_SYMBOL);

void registerFile(FileTable *table) {
  if (!locateCollector())
    return;
  reportForks();
  const bool isKnown = table->version == fileTableVersion;
  const protocol::Greeting greeting{
      .kind = protocol::Greeting::Kind::Register,
      .tableVersion = table->version,
      .manifestSize = isKnown ? table->manifestSize : 0,
      .bitcodeSize = isKnown ? table->bitcodeSize : 0,
      .hostHasOwnAllocator = isHostAllocator() ? 0U : 1U};
  if (isKnown) {
    const StateGuard guard;
    table->next = firstTable;
    firstTable = addressOf(table);
    startQuarantine();
  }
  if (isKnown && arm(*table, earlyArmings))
    return;
  const Channel channel;
  std::uint32_t count = 0;
  if (!channel.send(greeting) || !isKnown ||
      !channel.sendBytes(pointerAt(table->manifest), table->manifestSize) ||
      !channel.receive(count) ||
      (count == protocol::needsBitcode &&
       !(channel.sendBytes(pointerAt(table->bitcode), table->bitcodeSize) &&
         channel.receive(count))))
    return;
  const std::span armings = mapArray<Arming>(count);
  if (!channel.receiveBytes(armings.data(), armings.size_bytes()))
    return;
  arm(*table, armings);
  if (earlyArmings.empty())
    earlyArmings = armings;
  else
    rawSyscall(SYS_munmap, armings.data(), armings.size_bytes());
}

void unregisterFile(FileTable *table) {
  const StateGuard guard;
  Address *link = &firstTable;
  while (*link != 0 && *link != addressOf(table))
    link = &pointerAt<FileTable>(*link)->next;
  if (*link != 0)
    *link = table->next;
}

/// Called by invivoPointEntry. Returns where to jump, or 0 to return.
Address invivoOnPoint(const Registers *registers, const ArmedSlot *slot) {
  Diversion *diversion = diversionAt(registers->rsp);
  if (!offerSnapshot(*registers, *slot, firstTable))
    setSlot(*slot, 0);
  if (!diversion)
    return 0;
  const Address resumeAt = diversion->function;
  diversionCount = diversion - diversions.data() + 1;
  // If its slot is cleared it asks nothing, and the entry is dropped later.
  diversion->isResuming = true;
  return resumeAt;
}

} // extern "C"
} // namespace invivo::runtime
