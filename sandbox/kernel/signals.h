// Turns signals into page restores, system calls and ends of executions.
#pragma once

#include "typesys/support/address.h"

#include <span>

namespace invivo::sandbox {

/// For the calling thread, which must be the only one. False if the kernel has
/// no Syscall User Dispatch.
bool installSignalHandlers();

inline constinit std::uint64_t timeoutMicroseconds = 0;

/// Coverage flags that are cleared until shortly before the timeout.
inline constinit std::span<const AddressRange> flagsOfLastTicks;

} // namespace invivo::sandbox
