// The sandbox has one process. After a server's fork, that is the one which led
// to the clients in the real run, and the other does nothing more.
#include "sandbox/kernel/files/descriptors.h"
#include "sandbox/kernel/process/guest_signals.h"

namespace invivo::sandbox {
namespace {

void becomeChild(long id) {
  process->parentId = std::exchange(process->id, id);
  process->forks = 0;
  process->forksToFollow = process->forksToFollow.subspan(1);
  signals->alarm = never;
  signals->pending = 0;
  Thread &thread = currentThread();
  thread.id = id;
  thread.next = &thread;
  threads->count = 1;
}

long forkProcess(const clone_args &request) {
  if (!process->hasPeers)
    return refuse(EAGAIN);
  for (const DescriptorTable::Slot &slot : descriptors->slots)
    if (slot.file)
      slot.file->isInherited = true;
  // Above the IDs of threads, and those of earlier generations.
  constexpr long firstId = 1 << 23;
  const std::uint32_t earlier = process->forks++;
  const long id = std::max(process->id, firstId) + process->forks;
  if (process->forksToFollow.empty() || process->forksToFollow[0] != earlier)
    return id + refuse(0);
  becomeChild(id);
  if (request.flags & CLONE_CHILD_SETTID)
    *pointerAt<int>(request.child_tid) = static_cast<int>(id);
  return 0;
}

constexpr auto services = std::to_array<Service>({
    {SYS_fork, [](const Call &) { return forkProcess({}); }},
    {SYS_clone,
     [](const Call &call) {
       const auto word = [&](int at) { return static_cast<__u64>(call[at]); };
       const clone_args request{.flags = word(0),
                                .child_tid = word(3),
                                .parent_tid = word(2),
                                .stack = word(1),
                                .tls = word(4)};
       return (request.flags & (CLONE_VM | CSIGNAL)) == SIGCHLD
                  ? forkProcess(request)
                  : startThread(request);
     }},
});

} // namespace

std::span<const Service> forkServices() { return services; }

} // namespace invivo::sandbox
