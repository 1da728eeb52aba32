#include "sandbox/kernel/files/refusals.h"

#include "sandbox/kernel/files/descriptors.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/shadow.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

Refusal refusalOf(std::string_view path) {
  Refusal refusal{currentNumber, continuation.hasLeftCall};
  refusal.pathSize =
      path.copy(refusal.pathBytes.data(), refusal.pathBytes.size());
  return refusal;
}

void note(const Refusal &refusal) {
  if (!refusal.isAmong(execution.refusedCalls()) &&
      execution.refusedCount < execution.refused.size())
    execution.refused[execution.refusedCount++] = refusal;
}

bool opensDescriptor(long number) {
  constexpr std::array numbers = {
      SYS_socket,         SYS_perf_event_open, SYS_pidfd_open, SYS_userfaultfd,
      SYS_io_uring_setup, SYS_fanotify_init,   SYS_openat2};
  return std::ranges::count(numbers, number) > 0;
}

/// Any argument that points at a local or a block may be for an answer. Where
/// it is not, the crash may change, which only leaves it in doubt.
void fillOutputs(const Call &call) {
  constexpr std::uint64_t mostBytes = 128;
  for (const Address start : call.arguments) {
    const bool isLocal =
        fakeStackArea.contains(start) ||
        (guestStack.contains(start) && start < entryStackPointer);
    const auto block = heap.findNear(start);
    if ((!isLocal && !(block && block->range.contains(start))) ||
        heap.argumentRange.contains(start))
      continue;
    // An object with no red zone after it is in a frame of unchecked code, and
    // its size is unknown.
    if (const Address end = findPoison(start, 4 * mostBytes))
      std::fill_n(pointerAt(start), std::min(end - start, mostBytes), 1);
  }
}

long grant(const Call &call) {
  if (opensDescriptor(currentNumber))
    return install(make(OpenFile{&makeStandInFile(), 0, O_RDWR}), false);
  fillOutputs(call);
  return 0;
}

/// These system calls depend on another program, whose answer cannot be made
/// up.
bool involvesOthers(long number) {
  constexpr std::array numbers = {SYS_fork,     SYS_vfork,          SYS_execve,
                                  SYS_execveat, SYS_wait4,          SYS_waitid,
                                  SYS_sendfile, SYS_copy_file_range};
  return std::ranges::count(numbers, number) > 0;
}

} // namespace

bool isGranted(std::string_view path) {
  return !traps.granted.empty() && refusalOf(path).isAmong(traps.granted);
}

Node &makeStandInFile() {
  Node &node = makeNode(S_IFREG | 0666);
  node.isSaved = false;
  node.status.size = pageSize;
  return node;
}

long refuse(int error, std::string_view path) {
  note(refusalOf(path));
  return -error;
}

long refuseWhole(int error, const Call &call) {
  if (isGranted())
    return grant(call);
  Refusal refusal = refusalOf({});
  refusal.canBeGranted = !involvesOthers(currentNumber);
  note(refusal);
  return -error;
}

long refuseUnreached(int error, std::string_view destination) {
  Refusal refusal = refusalOf(destination);
  refusal.canBeGranted = true;
  note(refusal);
  return -error;
}

long refuseUnknownPath(std::string_view path) {
  Refusal refusal = refusalOf(path);
  refusal.isOfUnknownPath = refusal.canBeGranted = true;
  note(refusal);
  return -ENOENT;
}

} // namespace invivo::sandbox
