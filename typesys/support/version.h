#pragma once

#include <string_view>

namespace invivo {

inline constexpr std::string_view toolVersion = INVIVO_VERSION;

} // namespace invivo
