#pragma once

#include <string>

namespace invivo {

/// In hexadecimal. It is the name that libFuzzer gives an input.
std::string sha1Of(std::string_view bytes);

} // namespace invivo
