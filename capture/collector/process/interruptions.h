// Linux ends some system calls early when a tracer stops their thread, and when
// a traced thread gets a signal that it ignores. The host is not to notice.
#pragma once

#include <sys/user.h>

#include <chrono>
#include <map>

namespace invivo {

/// Each function takes a thread that this thread traces, and that has stopped.
class Interruptions {
public:
  void noteEntry(int thread) { entries[thread] = Clock::now(); }
  /// Makes a call that has failed with EINTR start again, unless a handler
  /// runs.
  void restartWait(int thread);

  /// Makes a transfer that is short of its size go on with the rest, unless the
  /// thread has stopped for a signal that it handles.
  void finishTransfer(int thread, int signal = 0);
  /// Adds up the parts of such a transfer.
  void noteExit(int thread);
  /// Meanwhile its registers are not the host's, so it can be neither saved nor
  /// let go.
  bool isFinishing(int thread) const { return transfers.contains(thread); }
  bool isFinishingAny() const { return !transfers.empty(); }

  void noteEnd(int thread);

private:
  using Clock = std::chrono::steady_clock;
  struct Transfer {
    /// As the host's own call would return now.
    user_regs_struct registers{};
    std::size_t requested = 0;
  };

  std::map<int, Clock::time_point> entries;
  std::map<int, Transfer> transfers;
};

} // namespace invivo
