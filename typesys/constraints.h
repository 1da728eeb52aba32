// The constraints by which a user says what to fuzz.
#pragma once

#include "typesys/layout.h"

#include <optional>

namespace invivo {

struct Constraint {
  /// As it was typed.
  std::string text;
  /// "file", "stream" or "string".
  std::string form;
  /// A name, "$N", or "0" for standard input.
  std::string argument;
};

Result<Constraint> parseConstraint(const std::string &text);

/// Nothing if the function has no such argument; an error if it has one of the
/// wrong type.
Result<std::optional<Field>> fieldFor(const Constraint &constraint,
                                      const Signature &signature);

} // namespace invivo
