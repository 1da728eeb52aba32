// Trivial changes to a captured call, which a right guess about an argument
// survives and a wrong one does not.
#pragma once

#include "typesys/inputs/layout.h"
#include <functional>

namespace invivo {

/// Each input changes one field, and leaves the rest as captured.
std::vector<std::string> probesFor(const Layout &layout,
                                   const std::vector<std::string> &captured,
                                   std::size_t index);

/// Whether an output's length counts several elements each, as frames do: the
/// call needs exactly one multiple of any length. A bug's need does not grow
/// like that. `overruns` gets a length, and the elements that there is room
/// for.
bool countsLargerUnits(
    const std::function<bool(std::uint64_t, std::uint64_t)> &overruns);

/// Of a number: values that hardly any function could use unchecked.
std::vector<Wide> farValuesOf(const Field &field);

} // namespace invivo
