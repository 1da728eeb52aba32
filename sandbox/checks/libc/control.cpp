// The functions that steer a thread: exit, assert, longjmp, makecontext and the
// mask of signals.
#include "capture/runtime/raw_syscall.h"
#include "sandbox/checks/libc/checks.h"
#include "sandbox/guest/switch.h"
#include "sandbox/kernel/stacks.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/memory/shadow.h"

#include <bit>
#include <csetjmp>
#include <csignal>

namespace invivo::sandbox {
namespace {

/// The host's exit handlers are not part of the call.
void hookExit(int status) {
  execution.status = status & 0xff;
  leaveCall(Ending::Exited);
  callGuest<"exit", void>(status);
}

/// Tests fail on most inputs, and the real one takes several system calls.
void hookAssertFail(const char *condition, const char *file, unsigned line,
                    const char *function) {
  if (keepsOutput)
    callGuest<"__assert_fail", void>(condition, file, line, function);
  execution.errorOutputSize = 0;
  noteErrorOutput("Assertion `");
  noteErrorOutput(std::string_view(condition).substr(0, 400));
  noteErrorOutput("' failed.");
  reportFault({.kind = Fault::Abort, .function = "__assert_fail"});
}

[[noreturn]] void hookLongjmp(const __jmp_buf_tag &buffer, int value) {
  // glibc scrambles rbp, rsp and rip with a secret.
  std::uint64_t secret = 0;
  asm("mov %%fs:0x30, %0" : "=r"(secret));
  std::array<std::uint64_t, 8> registers{};
  std::ranges::copy(buffer.__jmpbuf, registers.begin());
  for (const int scrambled : {1, 6, 7})
    registers[scrambled] = std::rotr(registers[scrambled], 17) ^ secret;
  if (registers[6] > entryStackPointer && registers[6] < guestStack.end) {
    if (traps.catchesEscapes)
      recordTrace(execution.trace);
    endRegisters = {};
    leaveCall(Ending::Escaped);
  }
  forgetFrames(addressOf(__builtin_frame_address(0)));
  // This is guest code, so the call goes to the guest's kernel.
  if (buffer.__mask_was_saved != 0)
    rawSyscall(SYS_rt_sigprocmask, SIG_SETMASK, &buffer.__saved_mask, 0, 8);
  invivoJumpTo(registers.data(), value == 0 ? 1 : value);
}

/// Event loops call it around each wait, and the real one always traps.
int hookSignalMask(int how, const std::uint64_t *given, std::uint64_t *before) {
  // glibc keeps these for cancelling threads and changing their IDs.
  constexpr std::uint64_t reserved = 3ULL << 31;
  const std::uint64_t mask = given ? *given & ~reserved : 0;
  return -static_cast<int>(
      callAsGuest(SYS_rt_sigprocmask,
                  {{how, given ? static_cast<long>(addressOf(&mask)) : 0,
                    static_cast<long>(addressOf(before)), sizeof mask}}));
}

/// The stack may hold the frames of a coroutine that never finished.
template <class... Words>
void hookMakecontext(ucontext_t *context, void *function, int count,
                     Words... words) {
  const Address stack = addressOf(context->uc_stack.ss_sp);
  unpoison({alignUp(stack, shadowGranule),
            alignDown(stack + context->uc_stack.ss_size, shadowGranule)});
  pointerAt<void(ucontext_t *, void *, int, ...)>(guestAddress<"makecontext">)(
      context, function, count, words...);
}

/// Arguments beyond the last are whatever the caller's stack holds.
template <size_t... Positions>
Hook makecontextHook(std::index_sequence<Positions...> /*positions*/) {
  return hook<"makecontext">(hookMakecontext<decltype(Positions)...>);
}

const std::array hooks = {
    hook<"exit">(hookExit),
    hook<"__assert_fail">(hookAssertFail),
    makecontextHook(std::make_index_sequence<16>()),
};

const std::array jumps = {
    hook<"longjmp">(hookLongjmp),
    hook<"_longjmp">(hookLongjmp),
    hook<"siglongjmp">(hookLongjmp),
    hook<"__longjmp_chk">(hookLongjmp),
    hook<"pthread_sigmask">(hookSignalMask),
};

} // namespace

std::span<const Hook> controlHooks() { return hooks; }
std::span<const Hook> jumpHooks() { return jumps; }

} // namespace invivo::sandbox
