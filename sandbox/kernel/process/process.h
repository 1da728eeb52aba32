// The guest process's identity, clock and randomness.
#pragma once

#include "sandbox/kernel/process/call.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#include <ctime>

namespace invivo::sandbox {

/// Deadlines are in nanoseconds since the capture.
inline constexpr std::uint64_t never = UINT64_MAX;
inline constexpr std::uint64_t billion = 1'000'000'000;

struct Timer {
  std::uint64_t due = never;
  std::uint64_t interval = 0;
  /// Since it was last read.
  std::uint64_t ticks = 0;
  /// How often that has risen from 0.
  std::uint32_t *rings = nullptr;
  Timer *next = nullptr;
};

struct Process {
  /// Since the capture.
  std::uint64_t elapsedNanoseconds = 0;
  std::uint64_t realAtCapture = 0;
  std::uint64_t monotonicAtCapture = 0;
  std::uint64_t processorAtCapture = 0;
  std::uint64_t clockReads = 0;
  std::uint64_t randomState = 0;
  long id = 0;
  long parentId = 0;
  long processGroup = 0;
  long session = 0;
  /// The effective ones; then the real and the saved.
  std::uint32_t userId = 0;
  std::uint32_t groupId = 0;
  std::array<std::uint32_t, 2> otherUserIds{};
  std::array<std::uint32_t, 2> otherGroupIds{};
  /// As Activity::forks, less those that have been made.
  std::span<const std::uint32_t> forksToFollow;
  std::uint32_t forks = 0;
  bool hasPeers = false;
  /// Those of its timerfds.
  Timer *timers = nullptr;
  std::uint32_t fileModeMask = 0;
  std::uint32_t processors = 1;
  std::array<rlimit, RLIM_NLIMITS> limits{};
  utsname names{};
};

inline constinit Process *process = nullptr;

/// Brings the ticks up to date, and wakes those who may wait for them.
void advanceTimers();
/// When the next rings that has not yet.
std::uint64_t nextRing();

bool isValid(const timespec &time);
std::uint64_t nanosecondsOf(const timespec &time);
timespec asTimespec(std::uint64_t nanoseconds);
inline timeval asTimeval(const timespec &time) {
  return {time.tv_sec, time.tv_nsec / 1000};
}
/// `never` for a null pointer.
std::uint64_t deadlineAfter(const timespec *duration);
std::uint64_t deadlineAt(const timespec *time, int clock);
timespec timeUntil(std::uint64_t deadline);
/// Each look moves the clock, or waiting for it would never end.
timespec readClock(int clock);

void fillRandom(std::span<char> bytes);

} // namespace invivo::sandbox
