// Decides which arguments to fuzz. A wrong guess becomes a false report and a
// missed one only costs coverage, so in doubt an argument keeps its value.
#pragma once

#include "typesys/captured_call.h"
#include "typesys/layout.h"

#include <optional>

namespace invivo {

/// The buffers, strings, files and streams that the calls, all of one function,
/// agree on.
Layout inferLayout(const Signature &signature,
                   const std::vector<const CapturedCall *> &calls);

/// A layout with the size limits and the bytes of one call.
struct FittedLayout {
  Layout layout;
  std::vector<std::string> captured;
};

/// Nothing where the call contradicts the layout, as a length of -1 does.
std::optional<FittedLayout> fitLayout(const Layout &layout,
                                      const Signature &signature,
                                      const CapturedCall &call);

} // namespace invivo
