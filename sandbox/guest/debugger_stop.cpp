// ASYNC-SIGNAL-SAFE, as signals.cpp is.
#include "sandbox/guest/debugger_stop.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/switch.h"

#include <unwind.h>

#include <algorithm>
#include <csignal>

namespace invivo::sandbox {
namespace {

_Unwind_Reason_Code enterIfShown(_Unwind_Context *frame, void *argument) {
  int wasInterrupted = 0;
  const Address address = _Unwind_GetIPInfo(frame, &wasInterrupted);
  if (address == 0)
    return _URC_END_OF_STACK;
  if (std::ranges::none_of(shownToDebugger, [&](AddressRange code) {
        return code.contains(address);
      }))
    return _URC_NO_REASON;
  // All are read first, as the unwinder may find them in this very context.
  greg_t *registers = static_cast<greg_t *>(argument);
  std::array<greg_t, NGREG> changed{};
  std::copy_n(registers, NGREG, changed.begin());
  // By their DWARF numbers.
  for (const auto &[name, number] : {std::pair{REG_RBX, 3},
                                     {REG_RBP, 6},
                                     {REG_R12, 12},
                                     {REG_R13, 13},
                                     {REG_R14, 14},
                                     {REG_R15, 15}})
    changed[name] = static_cast<greg_t>(_Unwind_GetGR(frame, number));
  changed[REG_RSP] = static_cast<greg_t>(_Unwind_GetCFA(frame));
  // Within the call, so that the line is the call's.
  changed[REG_RIP] = static_cast<greg_t>(address - (wasInterrupted ? 0 : 1));
  std::ranges::copy(changed, registers);
  return _URC_END_OF_STACK;
}

} // namespace

void stopForDebugger(ucontext_t &context) {
  _Unwind_Backtrace(enterIfShown, context.uc_mcontext.gregs);
  // Our call of the point has no unwind table, so the host's is put back.
  if (!continuation.hasLeftCall)
    *pointerAt<Address>(entryStackPointer) = continuation.hostReturn;
  // It stays pending until the return from the handler lifts the mask.
  const std::uint64_t mask = 1ULL << (SIGABRT - 1);
  rawSyscall(SYS_rt_sigprocmask, SIG_BLOCK, &mask, 0, 8);
  rawSyscall(SYS_kill, rawSyscall(SYS_getpid), SIGABRT);
  asm volatile("mov %0, %%rsp; jmp *%1"
               :
               : "r"(&context), "r"(&invivoSignalReturn)
               : "memory");
  __builtin_unreachable();
}

} // namespace invivo::sandbox
