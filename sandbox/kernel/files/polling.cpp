// poll and select, and what any wait for a descriptor shares with them.
#include "sandbox/kernel/files/special.h"
#include "sandbox/kernel/process/guest_signals.h"

#include <poll.h>
#include <sys/select.h>

namespace invivo::sandbox {
namespace {

int readinessOf(int descriptor) {
  const OpenFile *file = fileOf(descriptor);
  return file ? readiness(*file) : POLLNVAL;
}

long resultOf(Wake wake) {
  return wake == Wake::Deadline ? 0 : wake == Wake::Signal ? -EINTR : suspended;
}

/// With no descriptor, it waits for no peer.
long sleepInstead(std::uint64_t deadline) {
  return resultOf(waitFor({.deadline = deadline}));
}

long pollUntil(const Call &call, std::uint64_t deadline) {
  long ready = 0;
  for (pollfd &entry :
       std::span(call.pointer<pollfd>(0), static_cast<unsigned>(call[1]))) {
    entry.revents = static_cast<short>(
        entry.fd < 0 ? 0
                     : readinessOf(entry.fd) &
                           (entry.events | POLLHUP | POLLERR | POLLNVAL));
    ready += entry.revents != 0 ? 1 : 0;
  }
  return ready > 0      ? ready
         : call[1] == 0 ? sleepInstead(deadline)
                        : waitForEvents(deadline);
}

long selectUntil(const Call &call, std::uint64_t deadline) {
  if (call.integer(0) < 0)
    return -EINVAL;
  constexpr std::array<int, 3> wanted = {POLLIN | POLLHUP | POLLERR,
                                         POLLOUT | POLLERR, POLLPRI};
  const auto forEachAsked = [&](auto visit) {
    for (std::size_t set = 0; set < wanted.size(); ++set)
      if (auto *bits = call.pointer<std::uint8_t>(set + 1))
        for (int i = 0; i < call.integer(0); ++i)
          if (bits[i / 8] >> (i % 8) & 1)
            visit(i, bits[i / 8], (readinessOf(i) & wanted[set]) != 0);
  };
  long result = 0;
  bool areAllOpen = true;
  forEachAsked([&](int descriptor, std::uint8_t &, bool isReady) {
    result += isReady ? 1 : 0;
    areAllOpen &= fileOf(descriptor) != nullptr;
  });
  if (!areAllOpen)
    return -EBADF;
  if (result == 0)
    result =
        call.integer(0) == 0 ? sleepInstead(deadline) : waitForEvents(deadline);
  if (result >= 0)
    forEachAsked([](int descriptor, std::uint8_t &byte, bool isReady) {
      byte &= isReady ? 0xff : ~(1 << (descriptor % 8));
    });
  return result;
}

/// Linux leaves the time that was not waited where the timeout was.
long withTimeout(long (*wait)(const Call &, std::uint64_t), const Call &call,
                 timespec *timeout) {
  if (timeout && (timeout->tv_sec < 0 || timeout->tv_nsec < 0))
    return -EINVAL;
  const long result = wait(call, deadlineAfter(timeout));
  if (const Wait &waited = currentThread().wait;
      timeout && waited.hasBegun && result != suspended)
    *timeout = timeUntil(waited.deadline);
  return result;
}

constexpr auto services = std::to_array<Service>({
    {SYS_poll,
     [](const Call &call) {
       return pollUntil(call, deadlineInMilliseconds(call.integer(2)));
     }},
    {SYS_ppoll,
     [](const Call &call) {
       useMaskForCall(call.pointer<std::uint64_t>(3));
       return withTimeout(pollUntil, call, call.pointer<timespec>(2));
     }},
    {SYS_select,
     [](const Call &call) {
       auto *given = call.pointer<timeval>(4);
       if (!given)
         return selectUntil(call, never);
       timespec time{given->tv_sec, given->tv_usec * 1000};
       const long result = withTimeout(selectUntil, call, &time);
       *given = {time.tv_sec, time.tv_nsec / 1000};
       return result;
     }},
    {SYS_pselect6,
     [](const Call &call) {
       if (const auto *mask = call.pointer<const std::uint64_t *>(5))
         useMaskForCall(*mask);
       return withTimeout(selectUntil, call, call.pointer<timespec>(4));
     }},
});

} // namespace

int readiness(const OpenFile &file) {
  const Node &node = *file.node;
  if (node.special)
    return node.special->events();
  if (!node.is(S_IFIFO))
    return POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM;
  int events =
      file.canWrite() && roomIn(node) >= pageSize ? POLLOUT | POLLWRNORM : 0;
  if (file.canWrite() && node.readers == 0 && node.isComplete &&
      !node.dropsWrites)
    events |= POLLERR;
  if (file.canRead() && !node.content.empty())
    events |= POLLIN | POLLRDNORM;
  if (file.canRead() && node.writers == 0)
    events |= POLLHUP;
  return events;
}

long waitToTransfer(bool mayWait, std::uint64_t deadline) {
  if (!mayWait) {
    outside->notePollInVain();
    return -EAGAIN;
  }
  const Wake wake = waitFor({Wait::descriptors, deadline});
  return wake == Wake::Deadline ? -EAGAIN
         : wake != Wake::Signal ? suspended
         : deadline == never    ? interrupted
                                : -EINTR;
}

long waitForEvents(std::uint64_t deadline) {
  if (!currentThread().wait.hasBegun && deadline <= process->elapsedNanoseconds)
    outside->notePollInVain();
  return resultOf(waitFor({Wait::descriptors, deadline}));
}

std::uint64_t deadlineInMilliseconds(long milliseconds) {
  const timespec time{milliseconds / 1000, milliseconds % 1000 * 1000000};
  return milliseconds < 0 ? never : deadlineAfter(&time);
}

std::span<const Service> pollServices() { return services; }

} // namespace invivo::sandbox
