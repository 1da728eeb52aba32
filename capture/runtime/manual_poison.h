// What the host has poisoned through AddressSanitizer's interface, so that a
// pool which is older than the snapshot is checked like a new one.
#pragma once

#include "capture/runtime/protocol.h"

namespace invivo::runtime {

/// With the state lock held.
void forgetPoison(AddressRange range);

/// For a single-threaded process.
void walkPoison(void (*visit)(const protocol::HeapEntry &, void *),
                void *context);

} // namespace invivo::runtime
