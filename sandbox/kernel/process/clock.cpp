// Time starts at the capture, and passes only when it is looked at or waited
// for.
#include "sandbox/kernel/process/guest_signals.h"
#include "sandbox/kernel/process/threads.h"

#include <sys/time.h>
#include <sys/times.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

/// Far beyond any real wait, and far from overflow.
constexpr std::uint64_t longestSeconds = 1ULL << 33;

std::uint64_t durationOf(const timeval &time) {
  return nanosecondsOf(timespec{time.tv_sec, time.tv_usec * 1000});
}

std::uint64_t startOf(int clock) {
  // Negative ones name a process or a thread.
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ||
      clock < 0)
    return process->processorAtCapture;
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                 clock == CLOCK_TAI
             ? process->realAtCapture
             : process->monotonicAtCapture;
}

bool isClock(int clock) {
  constexpr int removed = 10;
  return clock <= CLOCK_TAI && clock != removed;
}

long sleepUntil(std::uint64_t deadline, long remaining) {
  const Wake wake = waitFor({.deadline = deadline});
  if (wake == Wake::NotYet)
    return suspended;
  if (wake != Wake::Signal)
    return 0;
  store(remaining, timeUntil(currentThread().wait.deadline));
  return -EINTR;
}

long sleepOnClock(const Call &call) {
  const auto *time = call.pointer<timespec>(2);
  if (!isClock(call.integer(0)) || !isValid(*time))
    return -EINVAL;
  return call[1] & TIMER_ABSTIME
             ? sleepUntil(deadlineAt(time, call.integer(0)), 0)
             : sleepUntil(deadlineAfter(time), call[3]);
}

itimerval describeAlarm() {
  return {asTimeval(asTimespec(signals->alarmInterval)),
          signals->alarm == never ? timeval{}
                                  : asTimeval(timeUntil(signals->alarm))};
}

itimerval exchangeAlarm(const itimerval &wanted) {
  const itimerval before = describeAlarm();
  const std::uint64_t delay = durationOf(wanted.it_value);
  signals->alarm = delay == 0 ? never : process->elapsedNanoseconds + delay;
  signals->alarmInterval = durationOf(wanted.it_interval);
  return before;
}

long describeUsage(const Call &call) {
  if (call.integer(0) < RUSAGE_CHILDREN || call.integer(0) > RUSAGE_THREAD)
    return -EINVAL;
  rusage usage{};
  usage.ru_utime = asTimeval(readClock(CLOCK_PROCESS_CPUTIME_ID));
  return store(call[1], usage);
}

long countTicks(const Call &call) {
  constexpr std::uint64_t tick = billion / 100;
  const auto now = nanosecondsOf(readClock(CLOCK_MONOTONIC));
  const auto used = nanosecondsOf(readClock(CLOCK_PROCESS_CPUTIME_ID));
  store(call[0], tms{static_cast<clock_t>(used / tick)});
  return static_cast<long>(now / tick);
}

constexpr auto services = std::to_array<Service>({
    {SYS_clock_gettime,
     [](const Call &call) {
       return isClock(call.integer(0))
                  ? store(call[1], readClock(call.integer(0)))
                  : -EINVAL;
     }},
    {SYS_clock_getres,
     [](const Call &call) {
       return isClock(call.integer(0)) ? store(call[1], timespec{0, 1})
                                       : -EINVAL;
     }},
    {SYS_gettimeofday,
     [](const Call &call) {
       return store(call[0], asTimeval(readClock(CLOCK_REALTIME))) +
              store(call[1], std::array<int, 2>{});
     }},
    {SYS_time,
     [](const Call &call) {
       const time_t now = readClock(CLOCK_REALTIME).tv_sec;
       return now + store(call[0], now);
     }},
    {SYS_getrusage, describeUsage},
    {SYS_times, countTicks},
    {SYS_clock_nanosleep, sleepOnClock},
    {SYS_nanosleep,
     [](const Call &call) {
       return sleepOnClock({{CLOCK_MONOTONIC, 0, call[0], call[1]}});
     }},
    {SYS_pause, [](const Call &) { return sleepUntil(never, 0); }},
    {SYS_alarm,
     [](const Call &call) {
       const timeval left =
           exchangeAlarm({.it_value = {static_cast<unsigned>(call[0])}})
               .it_value;
       return left.tv_sec + (left.tv_usec > 0 ? 1 : 0);
     }},
    {SYS_setitimer,
     [](const Call &call) {
       // The others count processor time, which would not repeat.
       if (call.integer(0) != ITIMER_REAL)
         return refuse(EINVAL);
       return store(call[2], exchangeAlarm(*call.pointer<itimerval>(1)));
     }},
    {SYS_getitimer,
     [](const Call &call) {
       return store(call[1], call.integer(0) == ITIMER_REAL ? describeAlarm()
                                                            : itimerval{});
     }},
});

} // namespace

std::uint64_t nanosecondsOf(const timespec &time) {
  return std::min<std::uint64_t>(time.tv_sec, longestSeconds) * billion +
         time.tv_nsec;
}

timespec asTimespec(std::uint64_t nanoseconds) {
  return {static_cast<time_t>(nanoseconds / billion),
          static_cast<long>(nanoseconds % billion)};
}

bool isValid(const timespec &time) {
  return time.tv_sec >= 0 && static_cast<std::uint64_t>(time.tv_nsec) < billion;
}

void advanceTimers() {
  const std::uint64_t now = process->elapsedNanoseconds;
  for (Timer *timer = process->timers; timer; timer = timer->next) {
    if (timer->due > now)
      continue;
    const std::uint64_t interval = timer->interval;
    const std::uint64_t ticks =
        interval == 0 ? 1 : 1 + (now - timer->due) / interval;
    timer->due = interval == 0 ? never : timer->due + ticks * interval;
    if (std::exchange(timer->ticks, timer->ticks + ticks) == 0) {
      ++*timer->rings;
      wakeWaiters(Wait::descriptors);
    }
  }
}

std::uint64_t nextRing() {
  std::uint64_t next = never;
  for (const Timer *timer = process->timers; timer; timer = timer->next)
    if (timer->ticks == 0)
      next = std::min(next, timer->due);
  return next;
}

timespec readClock(int clock) {
  // A microsecond at first, so that work which checks a deadline meets it, and
  // then more and more, so that a loop which waits for one ends soon.
  const std::uint64_t haste = 1 + ++process->clockReads / 1024;
  process->elapsedNanoseconds += 1000 * haste * haste;
  return asTimespec(startOf(clock) + process->elapsedNanoseconds);
}

std::uint64_t deadlineAfter(const timespec *duration) {
  return duration ? process->elapsedNanoseconds + nanosecondsOf(*duration)
                  : never;
}

std::uint64_t deadlineAt(const timespec *time, int clock) {
  return time ? std::max(nanosecondsOf(*time), startOf(clock)) - startOf(clock)
              : never;
}

timespec timeUntil(std::uint64_t deadline) {
  return asTimespec(deadline - std::min(deadline, process->elapsedNanoseconds));
}

std::span<const Service> clockServices() { return services; }

} // namespace invivo::sandbox
