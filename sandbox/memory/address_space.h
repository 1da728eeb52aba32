// Where the sandbox puts its own memory. Linux places nothing here, and fixed
// addresses make executions and their reports repeat exactly.
#pragma once

#include "typesys/support/address.h"

namespace invivo::sandbox {

inline constexpr AddressRange codeArea = {0x4000'0000'0000, 0x4800'0000'0000};
/// Never mapped. Functions and variables that the process lacks seem to be
/// here.
inline constexpr AddressRange missingArea = {codeArea.end - 256 * megabyte,
                                             codeArea.end};
/// What the guest maps during an execution.
inline constexpr AddressRange mappedArea = {0x4800'0000'0000, 0x4c00'0000'0000};
/// What it writes to files and pipes.
inline constexpr AddressRange fileDataArea = {0x4c00'0000'0000,
                                              0x5000'0000'0000};
/// The guest kernel's records, which the journal restores.
inline constexpr AddressRange kernelArea = {0x5000'0000'0000, 0x5000'1000'0000};
/// For a host that had not used brk.
inline constexpr AddressRange breakArea = {0x5001'0000'0000, 0x5001'1000'0000};
inline constexpr AddressRange fakeStackArea = {0x5002'0000'0000,
                                               0x5002'0100'0000};
inline constexpr AddressRange smallBlockArea = {0x5020'0000'0000,
                                                0x5100'0000'0000};
inline constexpr AddressRange largeBlockArea = {0x5100'0000'0000,
                                                0x5500'0000'0000};

} // namespace invivo::sandbox
