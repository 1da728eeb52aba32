// Starting and ending threads, and futexes.
#include "sandbox/kernel/process/threads.h"

#include <linux/futex.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

constexpr std::uint32_t mostThreads = 4096;

long endThread(const Call &call) {
  if (--threads->count == 0) {
    execution.status = call.integer(0) & 0xff;
    endExecution(threads->lacksSome ? Ending::ThreadEnded : Ending::Exited);
  }
  Thread &thread = currentThread();
  thread.hasEnded = true;
  if (thread.idAddress != 0) {
    *pointerAt<int>(thread.idAddress) = 0;
    wakeWaiters(thread.idAddress, 1);
  }
  return suspended;
}

long waitOnFutex(const Call &call, std::uint64_t deadline) {
  if (!currentThread().wait.hasBegun &&
      *call.pointer<int>(0) != call.integer(2))
    return -EAGAIN;
  switch (waitFor({static_cast<Address>(call[0]), deadline})) {
  case Wake::NotYet:
    return suspended;
  case Wake::Event:
    return 0;
  case Wake::Deadline:
    return threads->mayLackSome ? refuse(ETIMEDOUT) : -ETIMEDOUT;
  case Wake::Signal:
    break;
  }
  return deadline == never ? interrupted : -EINTR;
}

/// The word holds its owner's id. Priorities mean nothing here.
long lockFutex(const Call &call) {
  unsigned &word = *call.pointer<unsigned>(0);
  if ((word & FUTEX_TID_MASK) == 0) {
    word = currentThread().id | FUTEX_WAITERS;
    return 0;
  }
  word |= FUTEX_WAITERS;
  const Wake wake =
      waitFor({static_cast<Address>(call[0]),
               deadlineAt(call.pointer<timespec>(3), CLOCK_REALTIME)});
  return wake == Wake::Deadline ? -ETIMEDOUT
         : wake == Wake::Signal ? interrupted
                                : suspended;
}

long unlockFutex(const Call &call) {
  unsigned &word = *call.pointer<unsigned>(0);
  if ((word & FUTEX_TID_MASK) != currentThread().id)
    return -EPERM;
  word = 0;
  wakeWaiters(call[0]);
  return 0;
}

long serveFutex(const Call &call) {
  if (call[0] % sizeof(int) != 0)
    return -EINVAL;
  const auto *time = call.pointer<timespec>(3);
  switch (call.integer(1) & FUTEX_CMD_MASK) {
  case FUTEX_WAIT:
    return waitOnFutex(call, deadlineAfter(time));
  case FUTEX_WAIT_BITSET:
    return waitOnFutex(call, deadlineAt(time, call[1] & FUTEX_CLOCK_REALTIME
                                                  ? CLOCK_REALTIME
                                                  : CLOCK_MONOTONIC));
  case FUTEX_WAKE:
  case FUTEX_WAKE_BITSET:
    return wakeWaiters(call[0], call.integer(2));
  case FUTEX_LOCK_PI:
    return lockFutex(call);
  case FUTEX_UNLOCK_PI:
    return unlockFutex(call);
  // Waiters have to expect a wake with no cause, so none need be moved.
  case FUTEX_REQUEUE:
  case FUTEX_CMP_REQUEUE:
    return wakeWaiters(call[0]);
  default:
    return refuse(ENOSYS);
  }
}

/// As a short sleep, so that a thread which waits for the clock gets its turn.
long yield(const Call & /*call*/) {
  return waitFor({.deadline = process->elapsedNanoseconds + billion / 1000}) ==
                 Wake::NotYet
             ? suspended
             : 0;
}

constexpr auto services = std::to_array<Service>({
    {endTurnNumber, succeed},
    {SYS_clone3,
     [](const Call &call) {
       return startThread(*call.pointer<clone_args>(0));
     }},
    {SYS_exit, endThread},
    {SYS_futex, serveFutex},
    {SYS_sched_yield, yield},
    {SYS_gettid, [](const Call &) { return currentThread().id; }},
    {SYS_set_tid_address,
     [](const Call &call) {
       currentThread().idAddress = call[0];
       return currentThread().id;
     }},
    {SYS_set_robust_list, succeed},
    {SYS_rseq, succeed},
    {SYS_membarrier, [](const Call &) -> long { return -ENOSYS; }},
});

} // namespace

long startThread(const clone_args &request) {
  constexpr std::uint64_t shared = CLONE_VM | CLONE_FILES | CLONE_THREAD;
  if ((request.flags & shared) != shared || threads->count == mostThreads)
    return refuse(EAGAIN);
  Thread &parent = currentThread();
  // Above every id that Linux gives, so that it is no captured thread's.
  constexpr long firstId = 1 << 22;
  Thread &thread = make(Thread{.id = firstId + ++threads->started,
                               .next = &parent,
                               .blockedSignals = parent.blockedSignals});
  const Processor &processor = *currentProcessor;
  const std::span<char> extended = processor.extendedState();
  thread.extendedState = static_cast<char *>(allocateRecord(extended.size()));
  std::ranges::copy(extended, thread.extendedState);
  std::ranges::copy(processor.context.uc_mcontext.gregs, thread.registers);
  thread.registers[REG_RAX] = 0;
  thread.registers[REG_RSP] =
      static_cast<greg_t>(request.stack + request.stack_size);
  thread.threadPointer =
      request.flags & CLONE_SETTLS ? request.tls : processor.threadPointer;
  thread.signalStack.ss_flags = SS_DISABLE;
  if (request.flags & CLONE_PARENT_SETTID)
    *pointerAt<int>(request.parent_tid) = static_cast<int>(thread.id);
  if (request.flags & CLONE_CHILD_SETTID)
    *pointerAt<int>(request.child_tid) = static_cast<int>(thread.id);
  if (request.flags & CLONE_CHILD_CLEARTID)
    thread.idAddress = request.child_tid;

  // Last in the ring, so that threads first run in the order of their starts.
  Thread *last = &parent;
  while (last->next != &parent)
    last = last->next;
  last->next = &thread;
  ++threads->count;
  return thread.id;
}

std::span<const Service> threadServices() { return services; }

} // namespace invivo::sandbox
