#pragma once

#include "typesys/support/address.h"

namespace invivo {

/// AddressSanitizer's shadow memory, from the offset that LLVM's pass compiles
/// in. A snapshot with memory here cannot be run.
inline constexpr AddressRange shadowRange = {0x7fff'8000, 0x1000'7fff'8000};

} // namespace invivo
