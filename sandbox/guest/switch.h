// The assembly in switch.S.
#pragma once

#include "capture/image/machine_state.h"

namespace invivo::sandbox {
struct Trace;
} // namespace invivo::sandbox

// NOLINTBEGIN(bugprone-dynamic-static-initializers): assembly has none.
extern "C" {
/// Read by the kernel at every system call: nonzero makes it a SIGSYS.
extern volatile std::uint8_t invivoDispatchSelector;
extern invivo::Address invivoRunnerThreadPointer;
/// The frame between the point and the host, and what leads the guest's
/// unwinder through it.
extern const std::uint8_t invivoCallGuest[];
extern const std::uint8_t invivoEscapeUnwindIndex[];

void invivoEnterGuest(const invivo::Registers *registers,
                      invivo::Address target);
/// Returns from invivoEnterGuest, from any depth or signal handler.
[[noreturn]] void invivoLeaveGuest();
/// Serves as a return address. It saves the EndRegisters, and then leaves the
/// guest.
void invivoLeaveAtReturn();

/// As a target of invivoEnterGuest: jumps to that address, with a stack pointer
/// that is 136 more than the given one.
void invivoResume();
extern invivo::Address invivoResumeAddress;

/// Loads rbx, rbp, r12 to r15, rsp and rip, with `result` in eax.
[[noreturn]] void invivoJumpTo(const std::uint64_t *registers, int result);

/// Traps, so that the handler can fill `trace` on a stack of its own.
void invivoTraceTrap(invivo::sandbox::Trace *trace);
extern const std::uint8_t invivoAfterTraceTrap[];

/// The only code whose system calls are never trapped.
void invivoSignalReturn();
extern const std::uint8_t invivoAfterSignalReturn[];
}
// NOLINTEND(bugprone-dynamic-static-initializers)
