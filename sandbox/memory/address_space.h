// Where the sandbox puts its own memory. Linux places nothing here, and fixed
// addresses make executions and their reports repeat exactly.
#pragma once

#include "typesys/support/address.h"

namespace invivo::sandbox {

inline constexpr AddressRange codeArea = {0x4000'0000'0000, 0x5000'0000'0000};
inline constexpr AddressRange smallBlockArea = {0x5020'0000'0000,
                                                0x5100'0000'0000};
inline constexpr AddressRange largeBlockArea = {0x5100'0000'0000,
                                                0x5500'0000'0000};

} // namespace invivo::sandbox
