#include "sandbox/loading/captured_threads.h"

#include "sandbox/kernel/process/threads.h"

#include <cpuid.h>

namespace invivo::sandbox {
namespace {

/// The word that Linux clears when the thread ends. The C library keeps it in
/// the thread's descriptor, after the header that compilers know.
Address findIdAddress(const Snapshot &snapshot, Address threadPointer, int id) {
  constexpr AddressRange offsets = {0x2c0, 0x400};
  const Mapping *mapping = snapshot.mappingAt(threadPointer);
  for (Address at = threadPointer + offsets.begin;
       at < threadPointer + offsets.end && mapping &&
       mapping->range.contains(at);
       at += sizeof id)
    if (*pointerAt<int>(at) == id)
      return at;
  return 0;
}

std::span<const StatePart> placeState(const SavedThread &saved) {
  // What follows in fxsave's area is the kernel's.
  constexpr std::size_t registerBytes = 416;
  auto *parts = static_cast<StatePart *>(
      allocateRecord((1 + saved.vectors.size()) * sizeof(StatePart)));
  std::size_t count = 0;
  parts[count++] = {
      0,
      0,
      {reinterpret_cast<const char *>(&saved.floatingPoint), registerBytes}};
  // Processors differ in where the others go.
  for (const auto &[number, bytes] : saved.vectors) {
    unsigned size = 0;
    unsigned offset = 0;
    unsigned unused = 0;
    if (number < 8 &&
        __get_cpuid_count(0xd, number, &size, &offset, &unused, &unused) != 0 &&
        size == bytes.size())
      parts[count++] = {number, offset, bytes};
  }
  return {parts, count};
}

} // namespace

void bootThreads(const Snapshot &snapshot, const Surroundings &saved) {
  const ProcessState &state = snapshot.process;
  const AddressRange stack = state.signals.alternateStack;
  Thread &caller = make(Thread{
      .id = state.threadId,
      .isCaller = true,
      .idAddress =
          findIdAddress(snapshot, snapshot.registers.fsBase, state.threadId),
      .blockedSignals = state.signals.blocked,
      .signalStack = {pointerAt(stack.begin),
                      stack.size() == 0 ? SS_DISABLE : 0, stack.size()}});
  Thread *last = &caller;
  for (const SavedThread &other : saved.activity.threads) {
    last = last->next = &make(Thread{
        .id = other.id,
        .isCaptured = true,
        .isAsCaptured = true,
        .wasInCall = other.wasInCall,
        .idAddress = findIdAddress(snapshot, other.threadPointer, other.id),
        .blockedSignals = other.blockedSignals,
        .signalStack = {.ss_flags = SS_DISABLE},
        .threadPointer = other.threadPointer,
        .capturedState = placeState(other)});
    std::ranges::copy(other.registers, last->registers);
  }
  last->next = &caller;
  const bool hasAll = saved.activity.hasAllThreads;
  threads = &make(Threads{
      .current = &caller,
      .count = static_cast<std::uint32_t>(1 + saved.activity.threads.size()),
      .mayLackSome = !hasAll && saved.threads != 1,
      .lacksSome =
          !hasAll && (saved.threads > 1 || state.threadId != state.processId)});
}

} // namespace invivo::sandbox
