// Zeroes private anonymous memory at a cost that depends on how much of it has
// been used.
#pragma once

#include "typesys/support/address.h"

namespace invivo::sandbox {

/// No larger range keeps its pages.
inline constexpr std::uint64_t mostKeptSize = 32 * megabyte;

/// Of whole, writable pages. Those that are present mostly stay, since faulting
/// one in again takes ten times as long as clearing it. It makes system calls.
void zeroPages(AddressRange range);

} // namespace invivo::sandbox
