#include "typesys/constraints/afllive.h"

#include "typesys/support/text.h"
#include "typesys/types/operand.h"

#include <fmt/format.h>

namespace invivo {
namespace {

using Right = AfliveConstraint::Right;

std::string quantityOf(const Operand &operand) {
  return operand.type->element ? "len(" + operand.name + ")" : operand.name;
}

/// Its constants are the argument's bits, compared as unsigned by default.
std::vector<std::string> boundByConstant(const AfliveConstraint &constraint,
                                         const Operand &left,
                                         const std::string &start) {
  if (left.type->element)
    return {fmt::format("{} {}", start,
                        std::min(constraint.right, Wide{INT64_MAX}))};
  const NumberFormat format = left.place.format;
  if (format.isFloat)
    return {fmt::format("{} {}", start, constraint.right)};
  if (constraint.comparison == Comparison::Equal || constraint.isSigned)
    return {fmt::format("{} {}", start, format.numberOf(constraint.right))};
  if (constraint.right >= format.most())
    return {};
  if (constraint.comparison == Comparison::AtLeast)
    return {fmt::format("{} {}", start, constraint.right)};
  return {fmt::format("{} {}", start, constraint.right), left.name + " >= 0"};
}

Result<std::vector<std::string>> spell(const AfliveConstraint &constraint,
                                       const std::vector<Operand> &kept) {
  const bool hasArgument = constraint.kind == Right::Argument;
  if (const Wide last =
          std::max<Wide>(constraint.left, hasArgument ? constraint.right : 0);
      last >= kept.size())
    return fail("{}: there is no argument {}, as 'skip' leaves {}; count from "
                "0 among those",
                constraint.origin, last, counted(kept.size(), "argument"));
  Operand left = kept[constraint.left];
  if (constraint.kind == Right::File)
    return std::vector{"file(" + left.name + ")"};
  if (constraint.dereferences && left.type->isPointer())
    left = targetOf(left);
  // Only the first of an array of pointers or structs is fuzzed, in its place.
  if (left.type->isPointer() && !left.type->pointsToVoid() &&
      !left.type->element->isPlain())
    return std::vector<std::string>();
  const std::string own = quantityOf(left);
  const std::string start =
      own + (constraint.comparison == Comparison::Equal    ? " =="
             : constraint.comparison == Comparison::AtMost ? " <="
                                                           : " >=");
  if (constraint.kind == Right::Constant)
    return boundByConstant(constraint, left, start);
  std::vector texts = {start + " " +
                       (hasArgument ? quantityOf(kept[constraint.right])
                                    : "captured(" + own + ")")};
  if (left.type->isSigned && !constraint.isSigned &&
      constraint.comparison == Comparison::AtMost)
    texts.push_back(own + " >= 0");
  return texts;
}

} // namespace

Result<Rules> translate(const AfliveRules &rules, const Signature &signature) {
  Rules result;
  std::vector<Operand> kept;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i)
    if (!rules.skipped.contains(i))
      kept.push_back(operandOf(signature.parameters[i]));
  for (const AfliveConstraint &constraint : rules.constraints) {
    for (const std::string &text : INVIVO_TRY(spell(constraint, kept)))
      result.constraints.push_back(
          {INVIVO_TRY(parseConstraint(text, constraint.origin)), "", false,
           true});
  }
  for (const Operand &operand : kept)
    result.fuzz.push_back(
        {INVIVO_TRY(parseArgumentName(operand.name, rules.origin)), "",
         operand.type->isPointer(), true});
  return result;
}

} // namespace invivo
