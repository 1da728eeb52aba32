// What to fuzz at one point, and within which constraints: from the user or
// from inference.
#pragma once

#include "typesys/constraints/syntax.h"

namespace invivo {

struct Rule : Constraint {
  /// Why inference believes it.
  std::string evidence;
  bool isGuess = false;
  /// Where the captured call breaks it, the call is clamped like any input.
  /// For an entry of `fuzz`: it is left out if it cannot be fuzzed.
  bool isLenient = false;
  /// For an inferred entry of `fuzz`: it is neither a number nor an output.
  bool isData = false;
};

struct Rules {
  /// The arguments that are fuzzed. With none, the constraints say.
  std::vector<Rule> fuzz;
  std::vector<Rule> constraints;
  /// Only calls that satisfy these are captured and fuzzed.
  std::vector<Rule> when;
};

} // namespace invivo
