// Trivial changes to a captured call, which a right guess about an argument
// survives and a wrong one does not.
#pragma once

#include "typesys/inputs/layout.h"

namespace invivo {

/// Each input changes one field, and leaves the rest as captured.
std::vector<std::string> probesFor(const Layout &layout,
                                   const std::vector<std::string> &captured,
                                   std::size_t index);

/// Of a number: values that hardly any function could use unchecked.
std::vector<Wide> farValuesOf(const Field &field);

} // namespace invivo
