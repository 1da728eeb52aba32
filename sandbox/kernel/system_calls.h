// The way into the guest's kernel, from the signal handler or, for the
// commonest calls, straight from the C library.
#pragma once

#include "sandbox/kernel/process/call.h"
#include "sandbox/kernel/process/threads.h"
#include <optional>

namespace invivo::sandbox {

/// A trap costs about as much as this many calls.
inline constexpr std::int64_t stepsOfSystemCall = 100;

/// Once, before any record is made.
void registerServices();

/// Before each execution, after the journal's restore. The argument is as for
/// resetMappings.
void resetKernel(bool keepsMappings);

/// The state in which the guest made its last system call, and from which it
/// can make it again. Only set with Traps::trapsAllCalls.
struct MadeSystemCall {
  Registers registers;
  Address instruction;
  std::uint64_t steps;
};
inline constinit MadeSystemCall lastCall{};

/// Serves the call whose number is in rax. Afterwards the processor may be in
/// another thread, or in a signal handler of the guest's.
void serveSystemCall(Processor &processor);

/// shortcut.S: native code calls it in place of making a system call.
extern "C" void invivoSystemCall();
/// Its instruction for a call that has to trap after all.
extern "C" void invivoTrappingCall();

/// The same for our hooks.
long callAsGuest(long number, const Call &call);
/// Nothing if the call has to trap.
std::optional<long> serveWithoutTrap(long number, const Call &call);

/// At a tick of the timer in the guest's code. It too may change the thread.
void serveTick(Processor &processor);

bool isServingSystemCall();

/// If a call is being served, makes it fail with EFAULT and does not return.
void failSystemCallOnBadAddress();

} // namespace invivo::sandbox
