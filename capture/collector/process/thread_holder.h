// Stops the other threads of a traced process while it is saved, and reads
// their registers. A fork keeps their stacks, so that is all that a snapshot
// lacks.
#pragma once

#include "capture/collector/process/interruptions.h"
#include "capture/collector/process/tracee.h"
#include "capture/image/activity.h"

#include <chrono>
#include <functional>
#include <optional>

namespace invivo {

/// The IDs of the process's threads.
std::vector<int> listThreads(int process);
/// The letter that ps shows; X for one that is gone.
char stateOf(int process, int thread);

class ThreadHolder {
public:
  /// Deals with a thread's stop as usual, and lets it go on.
  using Resumer = std::function<void(int thread, int status)>;

  ThreadHolder(int process, Interruptions &interruptions, Resumer resume)
      : process(process), interruptions(interruptions),
        resume(std::move(resume)) {}

  /// All but `caller`. Nothing if one cannot be stopped in a place from which
  /// it could resume in the sandbox.
  std::optional<std::vector<SavedThread>> hold(int caller);
  void release();

  /// Linux goes on with an interrupted sleep under another number.
  void noteCall(int thread, long number);

private:
  using Clock = std::chrono::steady_clock;

  /// False if it has failed; a thread that has ended is no failure.
  bool holdOne(int thread, std::vector<SavedThread> &saved);
  bool hasEnded(int thread) const;
  /// Its status, or nothing if it has ended or the time is up.
  std::optional<int> interrupt(int thread) const;
  bool canResume(int thread, const user_regs_struct &registers, bool isInCall,
                 bool isImpatient) const;
  SavedThread describe(int thread, user_regs_struct registers,
                       bool isInCall) const;

  int process;
  Interruptions &interruptions;
  Resumer resume;
  std::map<int, long> lastCalls;
  /// The statuses of their stops, by thread.
  std::map<int, int> held;
  std::vector<CodeMapping> code;
  Clock::time_point deadline;
};

} // namespace invivo
