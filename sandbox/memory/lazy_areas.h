// Vast areas of which little is ever written. They read as zeros, and become
// writable at a fault, since ulimit -d and strict overcommit count all that is
// writable.
#pragma once

#include "typesys/support/address.h"

namespace invivo::sandbox {

/// `range` is mapped, private and anonymous.
bool addLazyArea(AddressRange range);

bool isInLazyArea(Address address);
/// In the fault handler. False for any other address, or if a limit forbids it.
bool commitLazyArea(Address address);

} // namespace invivo::sandbox
