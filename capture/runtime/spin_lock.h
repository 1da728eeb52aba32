// The runtime cannot use pthread mutexes: a host may replace or trace them.
#pragma once

#include "capture/runtime/raw_syscall.h"

#include <atomic>

namespace invivo::runtime {

class SpinLock {
public:
  void lock() {
    while (held.exchange(true, std::memory_order_acquire))
      rawSyscall(SYS_sched_yield);
  }
  /// Gives up after some microseconds.
  bool lockSoon() {
    for (int attempt = 0; attempt < 256; ++attempt) {
      if (!held.exchange(true, std::memory_order_acquire))
        return true;
      __builtin_ia32_pause();
    }
    return false;
  }
  /// Gives up in the end, since a signal handler may have interrupted the
  /// holder.
  bool lockPatiently() {
    for (int attempt = 0; attempt < 20'000; ++attempt) {
      if (lockSoon())
        return true;
      rawSyscall(SYS_sched_yield);
    }
    return false;
  }
  void unlock() { held.store(false, std::memory_order_release); }

private:
  std::atomic<bool> held = false;
};

/// Guards the heap and the list of files. Held across every fork, so
/// that the child finds both consistent.
inline constinit SpinLock stateLock;

/// Other libraries' fork handlers can run, and allocate, while it is held.
inline constinit thread_local bool holdsStateForFork = false;

struct StateGuard {
  StateGuard() {
    if (!holdsStateForFork)
      stateLock.lock();
  }
  ~StateGuard() {
    if (!holdsStateForFork)
      stateLock.unlock();
  }
  StateGuard(const StateGuard &) = delete;
  StateGuard &operator=(const StateGuard &) = delete;
};

} // namespace invivo::runtime
