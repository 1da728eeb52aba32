// Fits a selection to one call: its bytes, and the bounds that follow.
#pragma once

#include "typesys/constraints/selection.h"

namespace invivo {

struct PlannedCall {
  Layout layout;
  /// The bytes of each field in the call.
  std::vector<std::string> captured;
  /// Why this call cannot be fuzzed so, or empty.
  std::string obstacle;
  /// The obstacle is that the call breaks one of the user's constraints.
  bool contradictsUser = false;
};

/// An error where the constraints contradict each other.
Result<PlannedCall> planCall(const Selection &selection,
                             const Signature &signature,
                             const CapturedCall &call);

/// The other pointers that the function gets along with `operand`: its
/// parameters, those that it reads through one, and those in the same struct.
std::vector<Operand> neighboursOf(const Operand &operand,
                                  const Signature &signature);

} // namespace invivo
