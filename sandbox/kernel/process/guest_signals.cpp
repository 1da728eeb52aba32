#include "sandbox/kernel/process/guest_signals.h"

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
  const std::uint64_t ready =
      (currentThread().pendingSignals | signals->pending) & among;
  return ready == 0 ? 0 : std::countr_zero(ready) + 1;
}

void clearPending(int signal) {
  std::uint64_t &own = currentThread().pendingSignals;
  (own & bitOf(signal) ? own : signals->pending) &= ~bitOf(signal);
}

long send(Thread *thread, int signal) {
  // With a handler, a program can use this one like any other.
  if (signal == SIGTRAP && hasHandler(signal)) {
    raiseSignal(thread, signal);
    return 0;
  }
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
    raiseSignal(thread, signal);
    return 0;
  }
}

long sendToThread(long id, int signal) {
  Thread *found = nullptr;
  forEachThread([&](Thread &thread) {
    if (thread.id == id)
      found = &thread;
  });
  return found ? send(found, signal) : refuse(EPERM);
}

long sendToProcess(const Call &call) {
  return call.integer(0) == process->id ? send(nullptr, call.integer(1))
                                        : refuse(EPERM);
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
  if (call[3] != sizeof mask)
    return -EINVAL;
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
  if (const auto *wanted = call.pointer<stack_t>(0)) {
    // The kernel's MINSIGSTKSZ. The C library's is a call.
    constexpr std::size_t smallest = 2048;
    if (!(wanted->ss_flags & SS_DISABLE) && wanted->ss_size < smallest)
      return -ENOMEM;
    currentThread().signalStack = *wanted;
  }
  return store(call[1], before);
}

long suspend(const Call &call) {
  useMaskForCall(call.pointer<std::uint64_t>(0));
  return waitFor({}) == Wake::NotYet ? suspended : -EINTR;
}

long takeSignal(const Call &call) {
  if (const int signal = takePending(*call.pointer<std::uint64_t>(0))) {
    siginfo_t info{};
    info.si_signo = signal;
    return signal + store(call[1], info);
  }
  const Wake wake =
      waitFor({Wait::anySignal, deadlineAfter(call.pointer<timespec>(2))});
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
       return store(call[0], currentThread().pendingSignals | signals->pending);
     }},
    {SYS_rt_sigsuspend, suspend},
    {SYS_rt_sigtimedwait, takeSignal},
    {SYS_rt_sigreturn, returnFromHandler},
});

} // namespace

bool hasHandler(int signal) {
  return signals->actions[signal - 1].handler > ignored;
}

void raiseSignal(Thread *thread, int signal) {
  if (isIgnored(signal) &&
      !((thread ? *thread : currentThread()).blockedSignals & bitOf(signal)))
    return;
  (thread ? thread->pendingSignals : signals->pending) |= bitOf(signal);
  ++signals->raised;
  wakeWaiters(Wait::anySignal);
  // For a signalfd.
  wakeWaiters(Wait::descriptors);
}

int takePending(std::uint64_t among) {
  const int signal = nextSignal(among);
  if (signal != 0)
    clearPending(signal);
  return signal;
}

void useMaskForCall(const std::uint64_t *mask) {
  Thread &thread = currentThread();
  if (mask && !std::exchange(thread.isSuspending, true))
    thread.maskBeforeSuspend =
        std::exchange(thread.blockedSignals, *mask & ~unblockable);
}

void ringAlarmIfDue() {
  if (signals->alarm > process->elapsedNanoseconds)
    return;
  signals->alarm = signals->alarmInterval == 0
                       ? never
                       : process->elapsedNanoseconds + signals->alarmInterval;
  raiseSignal(nullptr, SIGALRM);
}

bool isAlarmTaken() {
  return !isIgnored(SIGALRM) && !(signals->pending & bitOf(SIGALRM));
}

bool restartsAfterSignal() {
  const int signal = nextSignal(~currentThread().blockedSignals);
  return signal == 0 || (signals->actions[signal - 1].flags & SA_RESTART);
}

void deliverSignal(Processor &processor) {
  Thread &thread = currentThread();
  const int signal = takePending(~thread.blockedSignals);
  const std::uint64_t maskAfterwards = std::exchange(thread.isSuspending, false)
                                           ? thread.maskBeforeSuspend
                                           : thread.blockedSignals;
  if (signal == 0 || isIgnored(signal)) {
    thread.blockedSignals = maskAfterwards;
    return;
  }
  SignalAction &action = signals->actions[signal - 1];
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
