// The functions of ours that guest code calls, by the names that it uses.
#pragma once

#include "typesys/support/address.h"

#include <span>

namespace invivo::sandbox {

struct Hook {
  const char *name;
  Address function;
  /// Where the hook wants the address of the guest's own function.
  Address *original = nullptr;
};

/// They replace the runtime's allocator for all code, native too.
std::span<const Hook> allocatorHooks();

/// What the AddressSanitizer pass and our own passes call.
std::span<const Hook> sanitizerHooks();

/// C library functions, with checks. Only JIT code calls them.
std::span<const Hook> libcHooks();

inline constinit Address guestErrno = 0;

/// Ends the execution unless the guest may access the range.
void checkAccess(const void *start, std::uint64_t size, bool isWrite,
                 const char *function);

/// Clears the poison of all frames that have been on the stack below `top`.
void clearStackBelow(Address top);

} // namespace invivo::sandbox
