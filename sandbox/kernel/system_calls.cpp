#include "sandbox/kernel/system_calls.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/files/nodes.h"
#include "sandbox/kernel/process/guest_signals.h"
#include "sandbox/kernel/signals.h"
#include "sandbox/memory/address_space.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

constinit std::array<long (*)(const Call &), 512> services{};
constinit bool isServing = false;
constinit std::array<void *, 5> onBadAddress{};

[[gnu::noinline]] long dispatch(long number, const Call &call) {
  currentNumber = number;
  if (static_cast<std::size_t>(number) >= services.size() || !services[number])
    return refuseWhole(ENOSYS, call);
  if (__builtin_setjmp(onBadAddress.data()) != 0)
    return -EFAULT;
  isServing = true;
  const long result = services[number](call);
  isServing = false;
  return result;
}

void rememberCall(const Processor &processor) {
  const mcontext_t &state = processor.context.uc_mcontext;
  const auto at = [&](int name) -> std::uint64_t { return state.gregs[name]; };
  constexpr Address sizeOfSyscall = 2;
  lastCall = {{{at(REG_RDI), at(REG_RSI), at(REG_RDX), at(REG_RCX), at(REG_R8),
                at(REG_R9)},
               at(REG_RAX),
               at(REG_R10),
               {at(REG_RBX), at(REG_RBP), at(REG_R12), at(REG_R13), at(REG_R14),
                at(REG_R15)},
               at(REG_RSP),
               processor.threadPointer},
              at(REG_RIP) - sizeOfSyscall,
              continuation.stepsOfCall() - stepsOfSystemCall};
  __builtin_memcpy(lastCall.registers.floatingPoint.data(), state.fpregs,
                   lastCall.registers.floatingPoint.size());
}

/// Until the processor is in a thread that has code to run.
void serveWaitingCalls(Processor &processor) {
  greg_t *registers = processor.context.uc_mcontext.gregs;
  while (currentThread().isInCall) {
    if (traps.trapsAllCalls)
      rememberCall(processor);
    const long result =
        dispatch(registers[REG_RAX],
                 {{registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                   registers[REG_R10], registers[REG_R8], registers[REG_R9]}});
    if (result == suspended) {
      switchThread(processor);
      continue;
    }
    currentThread().isInCall = false;
    currentThread().wait = {};
    constexpr greg_t sizeOfSyscall = 2;
    if (result == interrupted && restartsAfterSignal())
      registers[REG_RIP] -= sizeOfSyscall;
    else
      registers[REG_RAX] = result == interrupted ? -EINTR : result;
    // A signal that it has just sent itself, or its old mask, comes first.
    if (readySignals(currentThread()) == 0 && !currentThread().isSuspending)
      shareProcessor(processor);
  }
  deliverSignal(processor);
}

/// These need no registers of the guest's, and can be served again after they
/// have waited or raised a signal.
bool mayGoWithoutTrap(long number) {
  switch (number) {
  case SYS_rt_sigprocmask:
    // It would let one in, and a second time give another former mask.
    if ((currentThread().pendingSignals | signals->pending) != 0)
      return false;
    [[fallthrough]];
  case SYS_read:
  case SYS_write:
  case SYS_pread64:
  case SYS_lseek:
  case SYS_openat:
  case SYS_close:
  case SYS_fstat:
  case SYS_newfstatat:
  case SYS_getrandom:
  case SYS_clock_gettime:
  case SYS_gettimeofday:
  case SYS_time:
  case SYS_readv:
  case SYS_writev:
  case SYS_fcntl:
  case SYS_ioctl:
  case SYS_poll:
  case SYS_epoll_ctl:
  case SYS_epoll_wait:
  case SYS_socket:
  case SYS_bind:
  case SYS_connect:
  case SYS_accept:
  case SYS_accept4:
  case SYS_shutdown:
  case SYS_getsockname:
  case SYS_getpeername:
  case SYS_getsockopt:
  case SYS_setsockopt:
  case SYS_sendto:
  case SYS_sendmsg:
  case SYS_recvfrom:
  case SYS_recvmsg:
  case SYS_sendfile:
    // Only a trap acts on the time that calls have taken.
    return !traps.trapsAllCalls && !mayEndTurn() &&
           readySignals(currentThread()) == 0 &&
           execution.microseconds < timeoutMicroseconds / 4;
  default:
    return false;
  }
}

} // namespace

struct PushedCall {
  Call call;
  long numberAndResult;
};

/// For shortcut.S. False if the call has to trap after all.
extern "C" bool invivoServeWithoutTrap(PushedCall &pushed) {
  if (!mayGoWithoutTrap(pushed.numberAndResult))
    return false;
  takeSteps(stepsOfSystemCall);
  const RunnerScope scope;
  resetSpinning();
  currentProcessor = nullptr;
  long result = dispatch(pushed.numberAndResult, pushed.call);
  // Alone, it needs no registers to wait. A search for leaks does.
  while (result == suspended && threads->count == 1 && !traps.catchesEscapes) {
    awaitThread();
    result = dispatch(pushed.numberAndResult, pushed.call);
  }
  currentThread().wait = {};
  if (result == suspended || readySignals(currentThread()) != 0) {
    continuation.stepsLeft += stepsOfSystemCall;
    return false;
  }
  countCall();
  pushed.numberAndResult = result;
  return true;
}

std::optional<long> serveWithoutTrap(long number, const Call &call) {
  PushedCall pushed{call, number};
  return invivoServeWithoutTrap(pushed) ? std::optional(pushed.numberAndResult)
                                        : std::nullopt;
}

long callAsGuest(long number, const Call &call) {
  const std::optional<long> result = serveWithoutTrap(number, call);
  return result ? *result
                : rawSyscall(number, call[0], call[1], call[2], call[3],
                             call[4], call[5]);
}

std::span<char> guestBytes(Address start, std::uint64_t size, Access access) {
  checkAccess(pointerAt(start), size, access == Access::Write, nullptr);
  return {pointerAt<char>(start), size};
}

void *allocateRecord(std::size_t size) {
  auto &used = *pointerAt<std::uint64_t>(kernelArea.begin);
  constexpr std::uint64_t alignment = 16;
  const Address start = kernelArea.begin + alignment + used;
  if (start + size > kernelArea.end)
    endExecution(Ending::Abandoned);
  used += alignUp(size, alignment);
  return pointerAt(start);
}

void registerServices() {
  for (const std::span<const Service> group :
       {descriptorServices(), transferServices(), pathServices(),
        statusServices(), pollServices(), memoryServices(), threadServices(),
        signalServices(), clockServices(), processServices(),
        identityServices(), forkServices(), epollServices(), notifierServices(),
        socketServices(), messageServices(), optionServices()})
    for (const auto &[number, serve] : group)
      services[number] = serve;
}

void resetKernel(bool keepsMappings) {
  isServing = false;
  resetFileData();
  resetMappings(keepsMappings);
  resetSpinning();
}

void serveSystemCall(Processor &processor) {
  takeSteps(stepsOfSystemCall);
  resetSpinning();
  currentProcessor = &processor;
  currentThread().isInCall = true;
  serveWaitingCalls(processor);
}

void serveTick(Processor &processor) {
  currentProcessor = &processor;
  if (interruptSpin(processor))
    serveWaitingCalls(processor);
}

bool isServingSystemCall() { return isServing; }

void failSystemCallOnBadAddress() {
  if (!isServing)
    return;
  isServing = false;
  __builtin_longjmp(onBadAddress.data(), 1);
}

} // namespace invivo::sandbox
