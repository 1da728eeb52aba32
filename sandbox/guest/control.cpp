#include "sandbox/guest/control.h"

#include "sandbox/guest/switch.h"

#include <immintrin.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace invivo::sandbox {
namespace {

constinit volatile bool isRunning = false;

/// Keeps the compiler from moving memory accesses across a change of mode.
void fence() { std::atomic_signal_fence(std::memory_order_seq_cst); }

} // namespace

constinit Continuation continuation;
constinit EndRegisters endRegisters{};

/// Called for the frame that stands between the point and the host. The search
/// for a handler goes on into the host, so one that finds none ends as it would
/// there.
extern "C" _Unwind_Reason_Code
invivoEscapePersonality(int /*version*/, _Unwind_Action actions,
                        _Unwind_Exception_Class /*kind*/,
                        _Unwind_Exception *exception) {
  if (traps.catchesEscapes && (actions & _UA_SEARCH_PHASE)) {
    recordTrace(execution.trace);
    return _URC_HANDLER_FOUND;
  }
  endRegisters = {.results = {addressOf(exception)}};
  if (!continuation.goesOn && !continuation.isSynthesized &&
      (actions & _UA_SEARCH_PHASE))
    return _URC_CONTINUE_UNWIND;
  leaveCall(Ending::Escaped);
  // The frame in switch.S takes no stack, so the unwinder's second pass would
  // mistake it for the host's. Putting the host's return address back removes
  // it before then.
  *pointerAt<Address>(entryStackPointer) = continuation.hostReturn;
  return _URC_CONTINUE_UNWIND;
}

int &guestErrno() { return *pointerAt<int>(_readfsbase_u64() + errnoOffset); }

void leaveCall(Ending otherwise) {
  if (!continuation.goesOn) {
    if (otherwise == Ending::Escaped)
      endRegisters.stackPointer = entryStackPointer + sizeof(Address);
    endExecution(otherwise);
  }
  if (continuation.hasLeftCall)
    return;
  continuation.hasLeftCall = true;
  continuation.stepsLeftByCall = continuation.stepsLeft;
  continuation.stepsLeft = continuation.allowance;
}

void beginExecution() {
  continuation.stepsLeft = continuation.callAllowance;
  continuation.earlierResults = 0;
  continuation.hasLeftCall = false;
  continuation.result = Continuation::noResult;
  execution.ending = Ending::Returned;
  execution.trace.depth = 0;
  execution.fault.kind = Fault::Segv;
  execution.status = 128 + SIGABRT;
  execution.refusedCount = execution.undefined.count =
      execution.overflows.count = 0;
  execution.hasSpun = execution.hasSwitched = execution.hasPoisonedAfar = false;
  endRegisters.stackPointer = 0;
  execution.errorOutputSize = 0;
  continuation.isSynthesized = false;
}

void continueExecution(const Registers &registers, Address target) {
  execution.microseconds = 0;
  isRunning = true;
  invivoEnterGuest(&registers, target);
  isRunning = false;
}

void runGuest(const Registers &registers, Address target) {
  beginExecution();
  continueExecution(registers, target);
}

bool isGuestRunning() { return isRunning; }

void endExecution(Ending ending) {
  execution.ending = ending;
  invivoLeaveGuest();
}

void reportFault(const FaultDetails &fault) {
  // From here on the timer leaves us alone.
  invivoDispatchSelector = 0;
  fence();
  execution.ending = Ending::Faulted;
  execution.fault = fault;
  recordTrace(execution.trace);
  invivoLeaveGuest();
}

void stopAtReturn() {
  *pointerAt<Address>(traps.returnSlot) = addressOf(&invivoLeaveAtReturn);
}

void recordTrace(Trace &trace) { invivoTraceTrap(&trace); }

void noteErrorOutput(std::string_view text) {
  auto &kept = execution.errorOutput;
  std::size_t &size = execution.errorOutputSize;
  if (text.size() > kept.size())
    text.remove_prefix(text.size() - kept.size());
  const std::size_t dropped =
      std::max(size + text.size(), kept.size()) - kept.size();
  std::copy(kept.begin() + dropped, kept.begin() + size, kept.begin());
  size -= dropped;
  std::ranges::copy(text, kept.begin() + size);
  size += text.size();
}

RunnerScope::RunnerScope()
    : selector(invivoDispatchSelector), threadPointer(_readfsbase_u64()) {
  invivoDispatchSelector = 0;
  _writefsbase_u64(invivoRunnerThreadPointer);
  fence();
}

RunnerScope::~RunnerScope() {
  fence();
  _writefsbase_u64(threadPointer);
  invivoDispatchSelector = selector;
}

bool RunnerScope::interruptedGuest() const { return selector != 0; }

} // namespace invivo::sandbox
