// Enters the guest, and leaves it in each of the ways that an execution can
// end.
//
// The state here is global because its users cannot be handed an argument: they
// are signal handlers, and hooks that guest code calls. Code outside sandbox/
// reaches it through a Sandbox.
//
// Rules for every restricted folder of sandbox/: the code runs in signal
// handlers or with the guest's thread pointer, and the timer may abandon it at
// any instruction. So it uses no exceptions, allocation, locks, errno or
// thread-locals. It makes system calls only inside a RunnerScope, which also
// holds the timer off.
#pragma once

#include "sandbox/guest/execution.h"

namespace invivo::sandbox {

extern constinit Continuation continuation asm("invivoContinuation");
extern constinit EndRegisters endRegisters asm("invivoEndRegisters");
inline constinit Traps traps;

/// Sets the trap at `returnSlot`.
void stopAtReturn();

/// The current execution, or else the last one.
inline constinit Execution execution;

/// The stack that the point was called on, and its pointer at that call.
inline constinit AddressRange guestStack;
inline constinit Address entryStackPointer = 0;

/// Whether all that the guest writes is kept, for a replay to show or compare.
inline constinit bool keepsOutput = false;

/// Whether undefined arithmetic is a fault, whatever becomes of its result.
inline constinit bool reportsArithmetic = false;

/// Whether the checks that cost much are on. All code is then unoptimised.
inline constinit bool inspects = false;

/// Of the running thread.
int &guestErrno();
/// From the thread pointer.
inline constinit std::int64_t errnoOffset = 0;

/// Calls `target` with those registers and returns when the execution ends.
void runGuest(const Registers &registers, Address target);
/// Its two parts, for an execution of several calls. Each has all of the time.
void beginExecution();
void continueExecution(const Registers &registers, Address target);

bool isGuestRunning();

/// Control passes from the call to the host by another way than its return.
/// Ends the execution so, unless it is to go on.
void leaveCall(Ending otherwise);

[[noreturn]] void endExecution(Ending ending);
[[noreturn]] void reportFault(const FaultDetails &fault);

inline void takeSteps(std::int64_t count) {
  continuation.stepsLeft -= count;
  if (continuation.stepsLeft < 0)
    endExecution(Ending::OutOfSteps);
}

/// The execution goes on, unless Traps::undefined is that place.
inline void noteFault(Address place, const FaultDetails &fault) {
  if (place == traps.undefined)
    reportFault(fault);
  execution.undefined.add(place);
}

/// Records the guest's current call stack.
void recordTrace(Trace &trace);

void noteErrorOutput(std::string_view text);

/// For its lifetime, system calls are real and the thread pointer is ours.
class RunnerScope {
public:
  RunnerScope();
  ~RunnerScope();
  RunnerScope(const RunnerScope &) = delete;
  RunnerScope &operator=(const RunnerScope &) = delete;

  /// Whether guest code was running when it began.
  bool interruptedGuest() const;
  /// The one that it puts back.
  Address &guestThreadPointer() { return threadPointer; }

private:
  std::uint8_t selector;
  Address threadPointer;
};

} // namespace invivo::sandbox
