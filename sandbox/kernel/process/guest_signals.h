// The signals that the guest sends itself. Faults never come here: they end the
// execution whatever handlers the guest has.
#pragma once

#include "sandbox/kernel/process/threads.h"

namespace invivo::sandbox {

struct Signals {
  std::uint64_t alarm = never;
  std::uint64_t alarmInterval = 0;
  /// For whichever thread first takes them.
  std::uint64_t pending = 0;
  /// How many there have been.
  std::uint32_t raised = 0;
  /// For signals 1 to 64.
  std::array<SignalAction, 64> actions{};
};

inline constinit Signals *signals = nullptr;

inline std::uint64_t readySignals(const Thread &thread) {
  return (thread.pendingSignals | signals->pending) & ~thread.blockedSignals;
}

bool hasHandler(int signal);
/// With no thread, for the process.
void raiseSignal(Thread *thread, int signal);
/// The lowest of those that wait for the running thread, or 0.
int takePending(std::uint64_t among);
/// For a call that waits with a mask of its own. Null changes nothing.
void useMaskForCall(const std::uint64_t *mask);
void ringAlarmIfDue();
/// Whether ringing would wake a thread.
bool isAlarmTaken();

/// Of the signal that deliverSignal is about to take.
bool restartsAfterSignal();
/// Enters the handler of a pending signal, if the running thread has one.
void deliverSignal(Processor &processor);

} // namespace invivo::sandbox
