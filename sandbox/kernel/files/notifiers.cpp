#include "sandbox/kernel/files/notifiers.h"

#include "sandbox/kernel/files/places.h"
#include "sandbox/kernel/process/guest_signals.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

namespace invivo::sandbox {
namespace {

constexpr int openFlags = O_NONBLOCK | O_CLOEXEC;

long waitOn(const OpenFile &file) {
  return waitToTransfer(!(file.flags & O_NONBLOCK));
}

template <class T> long give(const T &value, Parts parts) {
  return scatter({reinterpret_cast<const char *>(&value), sizeof value}, parts);
}

class Counter final : public Special {
public:
  Counter(Node &node, std::uint64_t count, bool isSemaphore)
      : Special(Kind::Other, node), count(count), isSemaphore(isSemaphore) {}

  long read(const OpenFile &file, Parts parts) override {
    if (sizeOf(parts) < sizeof count)
      return -EINVAL;
    if (count == 0)
      return waitOn(file);
    const std::uint64_t taken = isSemaphore ? 1 : count;
    const long size = give(taken, parts);
    count -= taken;
    announce(node, false, true);
    return size;
  }

  long write(const OpenFile &file, Parts parts) override {
    if (parts.empty() || parts.front().iov_len < sizeof count)
      return -EINVAL;
    const auto added = fetch<std::uint64_t>(
        static_cast<long>(addressOf(parts.front().iov_base)));
    if (added > most)
      return -EINVAL;
    if (added > most - count)
      return waitOn(file);
    count += added;
    announce(node, true, false);
    return sizeof count;
  }

  int events() override {
    return (count > 0 ? POLLIN : 0) | (count < most ? POLLOUT : 0);
  }

private:
  static constexpr std::uint64_t most = UINT64_MAX - 1;

  std::uint64_t count;
  bool isSemaphore;
};

class TimerFile final : public Special {
public:
  static constexpr Kind ownKind = Kind::Timer;

  TimerFile(Node &node, int clock) : Special(ownKind, node), clock(clock) {
    timer.rings = &node.arrivals;
    timer.next = std::exchange(process->timers, &timer);
  }

  long read(const OpenFile &file, Parts parts) override {
    if (sizeOf(parts) < sizeof timer.ticks)
      return -EINVAL;
    if (events() == 0)
      return waitOn(file);
    const long size = give(timer.ticks, parts);
    timer.ticks = 0;
    return size;
  }

  int events() override {
    advanceTimers();
    return timer.ticks > 0 ? POLLIN : 0;
  }

  void close() override {
    Timer **link = &process->timers;
    while (*link != &timer)
      link = &(*link)->next;
    *link = timer.next;
  }

  itimerspec describe() const {
    advanceTimers();
    return {asTimespec(timer.interval),
            timer.due == never ? timespec{} : timeUntil(timer.due)};
  }

  const int clock;
  Timer timer;
};

class SignalFile final : public Special {
public:
  static constexpr Kind ownKind = Kind::Signals;

  SignalFile(Node &node, std::uint64_t mask)
      : Special(ownKind, node), mask(mask) {}

  long read(const OpenFile &file, Parts parts) override {
    if (parts.empty() || parts.front().iov_len < sizeof(signalfd_siginfo))
      return -EINVAL;
    if (events() == 0)
      return waitOn(file);
    long size = 0;
    for (; size + sizeof(signalfd_siginfo) <= parts.front().iov_len &&
           events() != 0;
         size += sizeof(signalfd_siginfo)) {
      signalfd_siginfo info{};
      info.ssi_signo = takePending(mask);
      info.ssi_pid = process->id;
      info.ssi_uid = process->userId;
      store(static_cast<long>(addressOf(parts.front().iov_base)) + size, info);
    }
    return size;
  }

  int events() override {
    node.arrivals = signals->raised;
    return (currentThread().pendingSignals | signals->pending) & mask ? POLLIN
                                                                      : 0;
  }

  std::uint64_t mask;
};

/// It never has an event, not even for the guest's own changes.
class FileWatch final : public Special {
public:
  explicit FileWatch(Node &node) : Special(Kind::Other, node) {}

  long read(const OpenFile &file, Parts /*parts*/) override {
    return waitOn(file);
  }
  long control(const Call &call) override {
    return call.integer(1) == FIONREAD ? store(call[2], 0) : -ENOTTY;
  }
  int events() override { return 0; }
};

long openCounter(const Call &call) {
  const int flags = call.integer(1);
  if (flags & ~(openFlags | EFD_SEMAPHORE))
    return -EINVAL;
  return openSpecial(makeSpecial<Counter>(makeAnonymousNode(),
                                          static_cast<unsigned>(call[0]),
                                          (flags & EFD_SEMAPHORE) != 0),
                     flags);
}

long openTimer(const Call &call) {
  const int clock = call.integer(0);
  if ((call.integer(1) & ~openFlags) ||
      (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC &&
       clock != CLOCK_BOOTTIME))
    return -EINVAL;
  return openSpecial(makeSpecial<TimerFile>(makeAnonymousNode(), clock),
                     call.integer(1));
}

/// For a descriptor that is not of the kind that the call needs.
long errorFor(int descriptor) { return fileOf(descriptor) ? -EINVAL : -EBADF; }

long setTimer(const Call &call) {
  const auto [interval, value] = fetch<itimerspec>(call[2]);
  if ((call.integer(1) & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) ||
      !isValid(interval) || !isValid(value))
    return -EINVAL;
  auto *file = specialOf<TimerFile>(fileOf(call.integer(0)));
  if (!file)
    return errorFor(call.integer(0));
  store(call[3], file->describe());
  file->timer.ticks = 0;
  file->timer.interval = nanosecondsOf(interval);
  file->timer.due = nanosecondsOf(value) == 0 ? never
                    : call.integer(1) & TFD_TIMER_ABSTIME
                        ? deadlineAt(&value, file->clock)
                        : deadlineAfter(&value);
  return 0;
}

long openSignals(const Call &call) {
  if (call[2] != sizeof(std::uint64_t) || (call.integer(3) & ~openFlags))
    return -EINVAL;
  const auto mask = fetch<std::uint64_t>(call[1]);
  if (call.integer(0) == -1)
    return openSpecial(makeSpecial<SignalFile>(makeAnonymousNode(), mask),
                       call.integer(3));
  auto *file = specialOf<SignalFile>(fileOf(call.integer(0)));
  if (!file)
    return errorFor(call.integer(0));
  file->mask = mask;
  return call.integer(0);
}

long openFileWatch(const Call &call) {
  return call.integer(0) & ~openFlags
             ? -EINVAL
             : openSpecial(makeSpecial<FileWatch>(makeAnonymousNode()),
                           call.integer(0));
}

long addWatch(const Call &call) {
  const OpenFile *file = fileOf(call.integer(0));
  if (!file || !file->node->special)
    return errorFor(call.integer(0));
  const PathPlace place = findPlace(AT_FDCWD, call.path(1));
  return place.node ? ++file->node->writers : place.missing();
}

constexpr auto services = std::to_array<Service>({
    {SYS_eventfd, [](const Call &call) { return openCounter({{call[0]}}); }},
    {SYS_eventfd2, openCounter},
    {SYS_timerfd_create, openTimer},
    {SYS_timerfd_settime, setTimer},
    {SYS_timerfd_gettime,
     [](const Call &call) {
       const auto *file = specialOf<TimerFile>(fileOf(call.integer(0)));
       return file ? store(call[1], file->describe())
                   : errorFor(call.integer(0));
     }},
    {SYS_signalfd,
     [](const Call &call) {
       return openSignals({{call[0], call[1], call[2]}});
     }},
    {SYS_signalfd4, openSignals},
    {SYS_inotify_init, [](const Call &) { return openFileWatch({}); }},
    {SYS_inotify_init1, openFileWatch},
    {SYS_inotify_add_watch, addWatch},
    {SYS_inotify_rm_watch, succeed},
});

} // namespace

Special &restoreNotifier(const SavedNotifier &saved) {
  using Kind = SavedNotifier::Kind;
  switch (saved.kind) {
  case Kind::Epoll:
    return makeEpoll();
  case Kind::Counter:
    return makeSpecial<Counter>(makeAnonymousNode(), saved.value,
                                saved.isSemaphore);
  case Kind::Timer: {
    auto &file = makeSpecial<TimerFile>(makeAnonymousNode(), saved.clock);
    file.timer.ticks = saved.value;
    file.timer.interval = saved.interval;
    // One that has rung is only started again when it is read.
    const std::uint64_t delay =
        saved.delay == 0 && saved.value > 0 ? saved.interval : saved.delay;
    file.timer.due = delay == 0 ? never : delay;
    return file;
  }
  case Kind::Signals:
    return makeSpecial<SignalFile>(makeAnonymousNode(), saved.value);
  case Kind::Files:
    break;
  }
  return makeSpecial<FileWatch>(makeAnonymousNode());
}

std::span<const Service> notifierServices() { return services; }

} // namespace invivo::sandbox
