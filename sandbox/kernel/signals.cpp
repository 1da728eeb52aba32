// ASYNC-SIGNAL-SAFE. Handlers run on an alternate stack and block no signal, so
// one can leave the guest by a plain jump, with no mask to put back.
//
// The exception is our own unwinder, which takes a lock and may allocate. It
// only ever interrupts the guest, which has another C library.
#include "sandbox/kernel/signals.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/debugger_stop.h"
#include "sandbox/guest/switch.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/process/guest_signals.h"
#include "sandbox/kernel/process/threads.h"
#include "sandbox/kernel/stacks.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/invented.h"
#include "sandbox/memory/lazy_areas.h"
#include "sandbox/memory/native_traps.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <immintrin.h>
#include <linux/audit.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unwind.h>

#include <cerrno>
#include <csignal>

namespace invivo::sandbox {
namespace {

constexpr long tickMicroseconds = 10'000;
/// The timer counts only user time, so that page faults are not the guest's.
/// This is charged for a trap, or a loop of system calls would hardly age.
constexpr std::uint64_t systemCallMicroseconds = 1;
constexpr greg_t writeFault = 2;
constexpr greg_t fetchFault = 16;

alignas(16) constinit std::array<std::uint8_t, megabyte> alternateStack{};
constinit volatile bool isUnwinding = false;
constinit std::int64_t stepsAtHalfTime = 0;
/// Of the innermost signal that can be a fault.
constinit ucontext_t *faultContext = nullptr;

struct Unwinding {
  Trace &trace;
  bool isPastHandler = false;
};

_Unwind_Reason_Code addFrame(_Unwind_Context *context, void *argument) {
  auto &[trace, isPastHandler] = *static_cast<Unwinding *>(argument);
  int wasInterrupted = 0;
  const Address address = _Unwind_GetIPInfo(context, &wasInterrupted);
  isPastHandler |= wasInterrupted != 0;
  if (address == 0 || trace.depth == trace.frames.size())
    return _URC_END_OF_STACK;
  if (isPastHandler)
    trace.frames[trace.depth++] = {wasInterrupted ? address : address - 1,
                                   _Unwind_GetRegionStart(context),
                                   _Unwind_GetCFA(context)};
  return _URC_NO_REASON;
}

/// A smashed stack faults in here, which ends the execution with what we have.
void unwind(Trace &trace) {
  Unwinding state{trace};
  trace.isWithinCall = !continuation.hasLeftCall && currentThread().isCaller;
  isUnwinding = true;
  _Unwind_Backtrace(addFrame, &state);
  if (&trace == &execution.trace && !shownToDebugger.empty())
    stopForDebugger(*faultContext);
  isUnwinding = false;
}

[[noreturn]] void faultAt(const FaultDetails &fault) {
  execution.ending = Ending::Faulted;
  execution.fault = fault;
  unwind(execution.trace);
  invivoLeaveGuest();
}

void chargeTime(std::uint64_t microseconds) {
  if (execution.microseconds <= timeoutMicroseconds / 2)
    stepsAtHalfTime = continuation.stepsLeft;
  execution.microseconds += microseconds;
  // The first tick can come at once.
  if (execution.microseconds <= timeoutMicroseconds + tickMicroseconds)
    return;
  if (continuation.hasLeftCall && continuation.stepsLeft != stepsAtHalfTime)
    endExecution(Ending::OutOfTime);
  if (mayBeWaitingForThread())
    endExecution(Ending::Blocked);
  faultAt({.kind = Fault::Timeout});
}

/// Clears the line flags shortly before a timeout, so that they show only the
/// loop that is still running.
void clearEarlyFlags() {
  constexpr std::uint64_t lastStretch = 3 * tickMicroseconds;
  if (execution.microseconds < tickMicroseconds ||
      execution.microseconds + lastStretch < timeoutMicroseconds)
    for (const AddressRange flags : flagsOfLastTicks)
      std::fill_n(pointerAt(flags.begin), flags.size(), 0);
}

[[noreturn]] void onBadAddress(const siginfo_t &info, greg_t *registers) {
  FaultDetails fault{.kind = Fault::Segv, .address = addressOf(info.si_addr)};
  if (info.si_code != SI_KERNEL)
    fault.access =
        registers[REG_ERR] & writeFault ? Access::Write : Access::Read;
  // Shadow exists only for memory that does, so the check itself can fault.
  if (shadowRange.contains(fault.address)) {
    fault.address = addressOfShadow(fault.address);
    fault.access = Access::Unknown;
  }
  // The last two are writes that a limit on memory has stopped.
  if (const Address address = addressOf(info.si_addr);
      missingArea.contains(fault.address) ||
      ((registers[REG_ERR] & writeFault) &&
       (isInLazyArea(address) || journal.staysProtected(address))))
    endExecution(Ending::Abandoned);
  const Address stackPointer = registers[REG_RSP];
  const AddressRange stack = stackHolding(stackPointer + 16 * pageSize);
  if ((stackPointer < guestStack.begin + pageSize &&
       stackPointer + megabyte > guestStack.begin) ||
      (stack.size() > 0 && stackPointer < stack.begin + pageSize &&
       fault.address + pageSize - stackPointer < 16 * pageSize))
    fault.kind = Fault::StackOverflow;
  fault.mayBeMeant = fault.kind == Fault::Segv && info.si_code == SEGV_ACCERR &&
                     hasHandler(SIGSEGV) && isProtectedByGuest(fault.address);
  // After a call through a wild pointer, the stack leads to the caller.
  if (info.si_code != SI_KERNEL && (registers[REG_ERR] & fetchFault) &&
      stackHolding(stackPointer).size() > 0) {
    registers[REG_RIP] = *pointerAt<greg_t>(stackPointer) - 1;
    registers[REG_RSP] += sizeof(greg_t);
  }
  faultAt(fault);
}

/// Whether the instruction has a VEX or EVEX prefix, or is of the maps that
/// came after SSE3.
bool isOfExtension(Address instruction) {
  const std::uint8_t *code = pointerAt(instruction);
  while (*code == 0x66 || *code == 0xf2 || *code == 0xf3 ||
         (*code & 0xf0) == 0x40)
    ++code;
  return *code == 0xc4 || *code == 0xc5 || *code == 0x62 ||
         (*code == 0x0f &&
          (code[1] == 0x38 || code[1] == 0x3a || code[1] == 0xb8));
}

/// False if the signal has another cause.
bool checkNativeAccess(greg_t *registers) {
  Address bad = 0;
  const NativeAccess *access = nativeTraps.take(registers, bad);
  if (bad != 0)
    faultAt({Fault::PoisonedAccess, bad, 1,
             access->isWrite ? Access::Write : Access::Read});
  return access != nullptr;
}

void onSignal(int number, siginfo_t *info, void *context) {
  RunnerScope scope;
  Processor processor{*static_cast<ucontext_t *>(context),
                      scope.guestThreadPointer()};
  greg_t *registers = processor.context.uc_mcontext.gregs;
  if (number == SIGVTALRM) {
    // A handler that is starting or returning has the guest's selector, but no
    // context that could be unwound or switched.
    const bool isBetween =
        scope.interruptedGuest() &&
        registers[REG_RSP] - addressOf(alternateStack.data()) <
            alternateStack.size();
    // The next call or tick in the guest's code acts on it.
    if (isServingSystemCall() || isBetween)
      execution.microseconds += tickMicroseconds;
    if (!scope.interruptedGuest() || isBetween)
      return;
    faultContext = &processor.context;
    clearEarlyFlags();
    chargeTime(tickMicroseconds);
    serveTick(processor);
    return;
  }
  if (number == SIGSEGV && (registers[REG_ERR] & writeFault) &&
      (journal.makeWritable(addressOf(info->si_addr)) ||
       commitLazyArea(addressOf(info->si_addr))))
    return;
  if (!isGuestRunning()) {
    // Our own bug, or a signal from outside: die of it.
    const SignalAction byDefault{};
    rawSyscall(SYS_rt_sigaction, number, &byDefault, 0, 8);
    rawSyscall(SYS_kill, rawSyscall(SYS_getpid), number);
    return;
  }
  if (isUnwinding) {
    isUnwinding = false;
    endExecution(execution.ending == Ending::Faulted ? Ending::Faulted
                                                     : Ending::Abandoned);
  }

  faultContext = &processor.context;
  if (number == SIGILL && checkNativeAccess(registers))
    return;
  registers[REG_RIP] =
      static_cast<greg_t>(nativeTraps.originalOf(registers[REG_RIP]));
  switch (number) {
  case SIGSYS:
    chargeTime(systemCallMicroseconds);
    // Calls by the 32-bit convention have other numbers.
    registers[REG_RAX] =
        info->si_arch == AUDIT_ARCH_X86_64 ? info->si_syscall : -1;
    serveSystemCall(processor);
    return;
  case SIGSEGV:
  case SIGBUS:
    failSystemCallOnBadAddress();
    if ((registers[REG_ERR] & fetchFault) &&
        invented.takeForFunction(registers[REG_RIP])) {
      registers[REG_RIP] = static_cast<greg_t>(harmlessCallback());
      return;
    }
    onBadAddress(*info, registers);
  case SIGFPE:
    faultAt({.kind = Fault::Fpe});
  default:
    if (static_cast<Address>(registers[REG_RIP]) !=
        addressOf(&invivoTraceTrap)) {
      execution.status = 128 + number;
      faultAt({.kind = Fault::Abort,
               .isUnknownInstruction =
                   number == SIGILL && isOfExtension(registers[REG_RIP])});
    }
    Trace &trace = *pointerAt<Trace>(registers[REG_RDI]);
    trace.depth = 0;
    unwind(trace);
    registers[REG_RIP] = static_cast<greg_t>(addressOf(invivoAfterTraceTrap));
  }
}

} // namespace

bool installSignalHandlers() {
  invivoRunnerThreadPointer = _readfsbase_u64();
  const stack_t stack{.ss_sp = alternateStack.data(),
                      .ss_size = alternateStack.size()};
  rawSyscall(SYS_sigaltstack, &stack, 0);
  constexpr std::uint64_t hasRestorer = 0x04000000;
  const SignalAction action{addressOf(&onSignal),
                            SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART |
                                hasRestorer,
                            addressOf(&invivoSignalReturn), 0};
  for (const int number :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGVTALRM})
    rawSyscall(SYS_rt_sigaction, number, &action, 0, 8);
  const std::uint64_t none = 0;
  rawSyscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, 0, 8);

  const itimerval ticks{{0, tickMicroseconds}, {0, tickMicroseconds}};
  rawSyscall(SYS_setitimer, ITIMER_VIRTUAL, &ticks, 0);
  const Address exempt = addressOf(&invivoSignalReturn);
  return rawSyscall(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON,
                    exempt, addressOf(invivoAfterSignalReturn) - exempt,
                    &invivoDispatchSelector) == 0;
}

} // namespace invivo::sandbox
