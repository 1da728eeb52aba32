// A constraint's names, looked up in one function's signature.
#pragma once

#include "typesys/constraints/syntax.h"
#include "typesys/types/captured_call.h"
#include "typesys/types/operand.h"

namespace invivo {

struct Quantity {
  Term::Measure measure = Term::Measure::Constant;
  bool isCaptured = false;
  /// For an end, the pointer that it is of.
  Operand operand;
  /// In the format of what it is compared with.
  Wide constant = 0;

  bool isConstant() const { return measure == Term::Measure::Constant; }
  NumberFormat format() const {
    return measure == Term::Measure::Value ? operand.place.format
                                           : NumberFormat();
  }
  /// As a constraint spells it.
  std::string name() const;
};

/// Its types have been checked. A constant is never on the left, unless it is
/// that of stream(0), and a value is only there if the right is one too.
struct ResolvedConstraint {
  Constraint source;
  Quantity left;
  Comparison comparison = Comparison::Equal;
  Quantity right;
};

/// No argument is there.
inline constexpr Location resultLocation = {Location::Kind::Register, 6};
/// For `valid`: with `result` as one more parameter, unless there is none.
Signature withResult(Signature signature);

/// An error gives the near names, but not the constraint.
Result<Operand> resolve(const Reference &reference, const Signature &signature);
Result<ResolvedConstraint> resolve(const Constraint &constraint,
                                   const Signature &signature);

/// Whether the function has the arguments that it starts from.
bool namesArgumentsOf(const Constraint &constraint, const Signature &signature);

/// The elements of a container, an array or a string, or else up to the end of
/// the object.
std::optional<Wide> evidentLength(const Operand &operand,
                                  const CapturedCall &call);

/// Nothing where it names memory that cannot be read.
std::optional<Wide> valueIn(const Quantity &quantity, const CapturedCall &call);

/// For `when` and `valid`. False where it names memory that cannot be read.
bool holdsIn(const ResolvedConstraint &constraint, const CapturedCall &call);

} // namespace invivo
