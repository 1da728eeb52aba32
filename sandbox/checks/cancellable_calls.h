// Since glibc 2.41, read, write and their like make no system call themselves.
// All go through one function, which also acts on a thread's cancellation, and
// which has no symbol.
#pragma once

#include "sandbox/guest/hooks.h"

namespace invivo::sandbox {

/// They replace those functions for all code, to spare the trap.
std::span<const Hook> cancellableHooks();

/// The guest's shared function, which takes six arguments and the call's
/// number.
inline constinit Address guestCancellableCall = 0;
/// Its pthread_testcancel.
inline constinit Address guestTestCancel = 0;

} // namespace invivo::sandbox
