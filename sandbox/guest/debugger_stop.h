// Under a debugger, a fault ends the process where the user's code had it.
#pragma once

#include "typesys/support/address.h"

#include <ucontext.h>

#include <span>

namespace invivo::sandbox {

/// The user's code. Empty unless the next fault is to stop.
inline constinit std::span<const AddressRange> shownToDebugger;

/// From the handler that got `context`. Raises SIGABRT with the registers of
/// the innermost frame in that code.
[[noreturn]] void stopForDebugger(ucontext_t &context);

} // namespace invivo::sandbox
