// Turns signals into page restores, system calls and ends of executions.
#pragma once

#include <cstdint>

namespace invivo::sandbox {

/// For the calling thread, which must be the only one. False if the kernel has
/// no Syscall User Dispatch.
bool installSignalHandlers();

inline constinit std::uint64_t timeoutMicroseconds = 0;

} // namespace invivo::sandbox
