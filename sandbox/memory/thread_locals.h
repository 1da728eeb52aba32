// JIT code is bound to the captured thread's thread-locals. This finds those of
// a thread that the guest has started since.
#pragma once

#include "typesys/support/address.h"

#include <span>

namespace invivo::sandbox {

inline constinit Address capturedThreadPointer = 0;
/// The guest's __tls_get_addr.
inline constinit Address guestTlsLookup = 0;

Address threadLocalOfThisThread(Address ofCapturedThread);

/// The captured thread's that have a red zone, by address.
inline constinit std::span<const AddressRange> paddedThreadLocals;

} // namespace invivo::sandbox
