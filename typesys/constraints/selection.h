// Joins the user's rules with the inferred ones, and works out from the types
// alone what is fuzzed and in which shape.
#pragma once

#include "typesys/constraints/resolution.h"
#include "typesys/constraints/rules.h"
#include "typesys/inputs/layout.h"

#include <set>

namespace invivo {

/// Something that has a length or is fuzzed.
struct Subject {
  Operand operand;
  /// Without its bounds, which depend on the call.
  Field field;
  bool isFuzzed = false;
  /// The rule that gave it its shape.
  Rule rule;
};

struct Bound : ResolvedConstraint {
  bool isGiven = false;
  bool isLenient = false;
};

struct Selection {
  /// Those with content come first.
  std::vector<Subject> subjects;
  /// The comparisons, less those that became ties.
  std::vector<Bound> bounds;
  /// What the user asked for but keeps the host's value, and why.
  std::vector<std::string> notes;
};

/// An error is a mistake in `given`. The `withdrawn` arguments are not fuzzed.
Result<Selection> selectFields(const Rules &given, const Rules &inferred,
                               const Signature &signature,
                               const std::set<std::string> &withdrawn = {});

} // namespace invivo
