// The numbers of system calls that older kernel headers lack.
#pragma once

namespace invivo {

inline constexpr long fchmodat2Number = 452;

} // namespace invivo
