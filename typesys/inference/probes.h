// Trivial changes to a captured call, which a right guess about an argument
// survives and a wrong one does not.
#pragma once

#include "typesys/inputs/layout.h"

namespace invivo {

struct Probes {
  /// Each changes one field, and leaves the rest as captured.
  std::vector<std::string> inputs;
  /// This many come first, and change only its length.
  std::size_t resized = 0;
  /// A real bug can show on a few. More faults than this refute the guess.
  std::size_t tolerated = 0;
};

Probes probesFor(const Layout &layout, const std::vector<std::string> &captured,
                 std::size_t index);

} // namespace invivo
