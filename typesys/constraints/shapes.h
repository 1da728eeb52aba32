// The field for one argument, from its type and what the rules say of it.
#pragma once

#include "typesys/constraints/syntax.h"
#include "typesys/inputs/layout.h"
#include "typesys/types/operand.h"

namespace invivo {

/// Of the operand for stream(0), which has no type.
inline constexpr const char *standardInputName = "stdin";

struct Shape {
  /// Compare where none is given.
  Constraint::Form form = Constraint::Form::Compare;
  /// Some constraint says what its length equals.
  bool hasLength = false;
  std::vector<Tie> ties;
  std::optional<std::uint64_t> changingBits;
  bool isGuess = false;
};

Tie tieOf(Term::Measure measure, const Operand &operand);

/// Its domain is all that the types allow. An error says why it cannot be
/// fuzzed.
Result<Field> shapeField(const Operand &operand, const Shape &shape);

} // namespace invivo
