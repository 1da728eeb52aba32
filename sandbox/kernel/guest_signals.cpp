#include "sandbox/kernel/guest_signals.h"

#include <algorithm>
#include <bit>
#include <csignal>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t bitOf(int signal) { return 1ULL << (signal - 1); }

constexpr Address byDefault = 0;
constexpr Address ignored = 1;
constexpr std::uint64_t unblockable = bitOf(SIGKILL) | bitOf(SIGSTOP);
/// Nothing would continue a stopped guest, so it does not stop.
constexpr std::uint64_t harmless =
    bitOf(SIGCHLD) | bitOf(SIGCONT) | bitOf(SIGURG) | bitOf(SIGWINCH) |
    bitOf(SIGSTOP) | bitOf(SIGTSTP) | bitOf(SIGTTIN) | bitOf(SIGTTOU);

/// On the guest's stack, laid out as unwinders expect.
struct HandlerFrame {
  Address restorer;
  ucontext_t context;
  siginfo_t info;
};

bool isIgnored(int signal) {
  const Address handler = signals->actions[signal - 1].handler;
  return handler == ignored ||
         (handler == byDefault && (harmless & bitOf(signal)));
}

/// 0 for none.
int nextSignal(std::uint64_t among) {
  const std::uint64_t ready = currentThread().pendingSignals & among;
  return ready == 0 ? 0 : std::countr_zero(ready) + 1;
}

/// A signal for the process goes to a thread that will take it.
Thread &recipientOf(int signal) {
  Thread *chosen = &currentThread();
  forEachThread([&](Thread &thread) {
    if (chosen->hasEnded || (chosen->blockedSignals & bitOf(signal)))
      chosen = &thread;
  });
  return *chosen;
}

long send(Thread *thread, int signal) {
  if (!thread)
    return refuse(EPERM);
  switch (signal) {
  case 0:
    return 0;
  case SIGABRT:
  case SIGILL:
  case SIGTRAP:
    execution.status = 128 + signal;
    reportFault({.kind = Fault::Abort});
  case SIGSEGV:
  case SIGBUS:
    reportFault({.kind = Fault::Segv});
  case SIGFPE:
    reportFault({.kind = Fault::Fpe});
  default:
    if (static_cast<std::size_t>(signal) > signals->actions.size())
      return -EINVAL;
    raiseSignal(*thread, signal);
    return 0;
  }
}

long sendToThread(long id, int signal) {
  Thread *found = nullptr;
  forEachThread([&](Thread &thread) {
    if (thread.id == id)
      found = &thread;
  });
  return send(found, signal);
}

long sendToProcess(const Call &call) {
  const int signal = call.integer(1);
  if (static_cast<std::size_t>(signal) > signals->actions.size())
    return -EINVAL;
  return send(call.integer(0) == process->id ? &recipientOf(std::max(signal, 1))
                                             : nullptr,
              signal);
}

long exchangeAction(const Call &call) {
  const std::size_t index = call.integer(0) - 1;
  if (index >= signals->actions.size() ||
      (call[1] != 0 && (unblockable & bitOf(call.integer(0)))))
    return -EINVAL;
  const SignalAction before = signals->actions[index];
  if (call[1] != 0)
    signals->actions[index] = *call.pointer<SignalAction>(1);
  return store(call[2], before);
}

long exchangeMask(const Call &call) {
  std::uint64_t &mask = currentThread().blockedSignals;
  const std::uint64_t before = mask;
  if (const auto *given = call.pointer<std::uint64_t>(1)) {
    const int how = call.integer(0);
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
      return -EINVAL;
    mask = ~unblockable & (how == SIG_BLOCK     ? mask | *given
                           : how == SIG_UNBLOCK ? mask & ~*given
                                                : *given);
  }
  return store(call[2], before);
}

/// Handlers run on the thread's own stack, which no fault has exhausted.
long exchangeStack(const Call &call) {
  const stack_t before = currentThread().signalStack;
  if (call[0] != 0)
    currentThread().signalStack = *call.pointer<stack_t>(0);
  return store(call[1], before);
}

long suspend(const Call &call) {
  Thread &thread = currentThread();
  if (!std::exchange(thread.isSuspending, true))
    thread.maskBeforeSuspend = std::exchange(
        thread.blockedSignals, *call.pointer<std::uint64_t>(0) & ~unblockable);
  return waitFor({}) == Wake::NotYet ? suspended : -EINTR;
}

long takeSignal(const Call &call) {
  Thread &thread = currentThread();
  if (const int signal = nextSignal(*call.pointer<std::uint64_t>(0))) {
    thread.pendingSignals &= ~bitOf(signal);
    siginfo_t info{};
    info.si_signo = signal;
    return signal + store(call[1], info);
  }
  const Wake wake =
      waitFor({addressOf(&thread), deadlineAfter(call.pointer<timespec>(2))});
  return wake == Wake::Deadline ? -EAGAIN
         : wake == Wake::Signal ? -EINTR
                                : suspended;
}

long returnFromHandler(const Call & /*call*/) {
  greg_t *registers = currentProcessor->context.uc_mcontext.gregs;
  const ucontext_t &saved = *pointerAt<ucontext_t>(registers[REG_RSP]);
  const std::span<char> extended = currentProcessor->extendedState();
  std::copy_n(reinterpret_cast<char *>(saved.uc_mcontext.fpregs),
              extended.size(), extended.begin());
  currentThread().blockedSignals = saved.uc_sigmask.__val[0] & ~unblockable;
  std::copy_n(saved.uc_mcontext.gregs, REG_EFL + 1, registers);
  return registers[REG_RAX];
}

constexpr auto services = std::to_array<Service>({
    {SYS_kill, sendToProcess},
    {SYS_tkill,
     [](const Call &call) {
       return sendToThread(call.integer(0), call.integer(1));
     }},
    {SYS_tgkill,
     [](const Call &call) {
       return sendToThread(call.integer(1), call.integer(2));
     }},
    {SYS_rt_sigaction, exchangeAction},
    {SYS_rt_sigprocmask, exchangeMask},
    {SYS_sigaltstack, exchangeStack},
    {SYS_rt_sigpending,
     [](const Call &call) {
       return store(call[0], currentThread().pendingSignals);
     }},
    {SYS_rt_sigsuspend, suspend},
    {SYS_rt_sigtimedwait, takeSignal},
    {SYS_rt_sigreturn, returnFromHandler},
});

} // namespace

void raiseSignal(Thread &thread, int signal) {
  if (isIgnored(signal) && !(thread.blockedSignals & bitOf(signal)))
    return;
  thread.pendingSignals |= bitOf(signal);
  wakeWaiters(addressOf(&thread));
}

void ringAlarmIfDue() {
  if (signals->alarm > process->elapsedNanoseconds)
    return;
  signals->alarm = signals->alarmInterval == 0
                       ? never
                       : process->elapsedNanoseconds + signals->alarmInterval;
  raiseSignal(recipientOf(SIGALRM), SIGALRM);
}

bool isAlarmTaken() {
  return !isIgnored(SIGALRM) &&
         !(recipientOf(SIGALRM).pendingSignals & bitOf(SIGALRM));
}

bool restartsAfterSignal() {
  const int signal = nextSignal(~currentThread().blockedSignals);
  return signal == 0 || (signals->actions[signal - 1].flags & SA_RESTART);
}

void deliverSignal(Processor &processor) {
  Thread &thread = currentThread();
  const int signal = nextSignal(~thread.blockedSignals);
  if (signal == 0)
    return;
  thread.pendingSignals &= ~bitOf(signal);
  const std::uint64_t maskAfterwards = std::exchange(thread.isSuspending, false)
                                           ? thread.maskBeforeSuspend
                                           : thread.blockedSignals;
  SignalAction &action = signals->actions[signal - 1];
  if (isIgnored(signal)) {
    thread.blockedSignals = maskAfterwards;
    return;
  }
  if (action.handler == byDefault) {
    execution.status = 128 + signal;
    endExecution(Ending::Killed);
  }

  constexpr std::uint64_t redZone = 128;
  greg_t *registers = processor.context.uc_mcontext.gregs;
  const std::span<char> extended = processor.extendedState();
  const Address state =
      alignDown(registers[REG_RSP] - redZone - extended.size(), 64);
  auto &frame = *pointerAt<HandlerFrame>(
      alignDown(state - sizeof(HandlerFrame), 16) - sizeof(Address));
  std::ranges::copy(extended, pointerAt<char>(state));
  frame = {.restorer = action.restorer};
  frame.context.uc_mcontext = processor.context.uc_mcontext;
  frame.context.uc_mcontext.fpregs = pointerAt<_libc_fpstate>(state);
  frame.context.uc_sigmask.__val[0] = maskAfterwards;
  frame.info.si_signo = signal;
  frame.info.si_code = SI_TKILL;
  frame.info.si_pid = static_cast<pid_t>(process->id);
  frame.info.si_uid = process->userId;

  registers[REG_RSP] = static_cast<greg_t>(addressOf(&frame));
  registers[REG_RIP] = static_cast<greg_t>(action.handler);
  registers[REG_RDI] = signal;
  registers[REG_RSI] = static_cast<greg_t>(addressOf(&frame.info));
  registers[REG_RDX] = static_cast<greg_t>(addressOf(&frame.context));
  registers[REG_RAX] = 0;
  thread.blockedSignals |=
      action.mask | (action.flags & SA_NODEFER ? 0 : bitOf(signal));
  if (action.flags & SA_RESETHAND)
    action.handler = byDefault;
}

std::span<const Service> signalServices() { return services; }

} // namespace invivo::sandbox
