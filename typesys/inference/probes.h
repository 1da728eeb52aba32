// Trivial changes to a captured call, which a right guess about an argument
// survives and a wrong one does not.
#pragma once

#include "typesys/inputs/layout.h"

namespace invivo {

/// Each input changes one field, and leaves the rest as captured.
std::vector<std::string> probesFor(const Layout &layout,
                                   const std::vector<std::string> &captured,
                                   std::size_t index);

} // namespace invivo
