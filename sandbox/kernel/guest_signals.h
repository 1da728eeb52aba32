// The signals that the guest sends itself. Faults never come here: they end the
// execution whatever handlers the guest has.
#pragma once

#include "sandbox/kernel/threads.h"

namespace invivo::sandbox {

struct Signals {
  std::uint64_t alarm = never;
  std::uint64_t alarmInterval = 0;
  /// For signals 1 to 64.
  std::array<SignalAction, 64> actions{};
};

inline constinit Signals *signals = nullptr;

void raiseSignal(Thread &thread, int signal);
void ringAlarmIfDue();
/// Whether ringing would wake a thread.
bool isAlarmTaken();

/// Of the signal that deliverSignal is about to take.
bool restartsAfterSignal();
/// Enters the handler of a pending signal, if the running thread has one.
void deliverSignal(Processor &processor);

} // namespace invivo::sandbox
