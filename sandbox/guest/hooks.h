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

/// They replace the C++ library's new and delete, for all code.
std::span<const Hook> operatorHooks();
/// The guest's function that does so.
inline constinit Address throwBadAlloc = 0;

/// They replace the C library's own, for all code.
std::span<const Hook> jumpHooks();

/// What the AddressSanitizer pass and our own passes call.
std::span<const Hook> sanitizerHooks();
std::span<const Hook> undefinedHooks();
std::span<const Hook> containerHooks();
/// What native code calls for manual poisoning.
Hook poisonRequestHook();

/// C library functions, with checks, for JIT code.
std::span<const Hook> memoryFunctionHooks();
std::span<const Hook> stringFunctionHooks();
std::span<const Hook> printHooks();
std::span<const Hook> scanHooks();
std::span<const Hook> streamHooks();
std::span<const Hook> controlHooks();
std::span<const Hook> describedHooks();
std::span<const Hook> lockHooks();

/// Ends the execution unless the guest may access the range.
void checkAccess(const void *start, std::uint64_t size, bool isWrite,
                 const char *function);

} // namespace invivo::sandbox
