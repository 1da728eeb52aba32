#include "typesys/constraints/resolution.h"

#include "typesys/support/suggestions.h"
#include "typesys/support/text.h"

#include <algorithm>

namespace invivo {
namespace {

using Form = Constraint::Form;
using Measure = Term::Measure;

const Parameter *findParameter(const std::string &name,
                               const Signature &signature) {
  for (std::size_t i = 0; i < signature.parameters.size(); ++i)
    if (name == signature.parameters[i].name ||
        name == fmt::format("${}", i + 1))
      return &signature.parameters[i];
  return nullptr;
}

tl::unexpected<Error> wrongType(const Operand &operand,
                                std::string_view needed) {
  const Type &type = *operand.type;
  if (type.kind == Type::Kind::Opaque)
    return fail("'{}' is {} ({}), which is not modelled and keeps the host's "
                "value",
                operand.name, type.limitation, type.name);
  return fail("'{}' has the type {}, and this needs {}", operand.name,
              type.name, needed);
}

Result<Operand> takeStep(Operand operand, const Reference::Step &step) {
  if (step.member.empty()) {
    const Type &type = *operand.type;
    const bool isArray = type.kind == Type::Kind::Array;
    if (!isArray && !type.isContainer() &&
        (!type.isPointer() || type.pointsToVoid()))
      return wrongType(operand, "a pointer with a type, or an array");
    if (isArray && step.index.value_or(0) >= type.count)
      return fail("'{}' has only {}", operand.name,
                  counted(type.count, "element"));
    return step.index || !type.isPointer()
               ? elementOf(pointerOf(operand), step.index.value_or(0))
               : targetOf(operand);
  }
  if (operand.type->isPointer())
    operand = targetOf(operand);
  if (operand.type->kind != Type::Kind::Struct)
    return wrongType(operand, "a struct");
  std::vector<std::string> names;
  for (const MemberOperand &member : membersOf(operand)) {
    if (member.memberName == step.member)
      return member;
    names.push_back(member.memberName);
  }
  return fail("{} has no field '{}'; {}", operand.type->name, step.member,
              offer(step.member, names));
}

/// A lone name that is no argument may be an enumerator.
bool mayBeEnumerator(const Term &term, const Signature &signature) {
  return term.measure == Measure::Value && term.reference.steps.empty() &&
         !findParameter(term.reference.root, signature);
}

Result<Quantity> resolveNamed(const Term &term, const Signature &signature) {
  Quantity quantity{term.measure, term.isCaptured,
                    INVIVO_TRY(resolve(term.reference, signature))};
  const Type &type = *quantity.operand.type;
  if (term.measure == Measure::Value) {
    if (!type.isNumber() && !type.isPointer())
      return wrongType(quantity.operand, "a number or a pointer");
  } else if (!type.element) {
    return wrongType(quantity.operand, "a pointer, an array or a container");
  }
  return quantity;
}

Result<Quantity> resolveAgainst(const Term &term, const Quantity &other,
                                const Signature &signature) {
  const NumberFormat format = other.format();
  if (const Type &type = *other.operand.type;
      type.kind == Type::Kind::Enum && mayBeEnumerator(term, signature)) {
    std::vector<std::string> names;
    for (const Type::Enumerator &enumerator : type.enumerators) {
      if (enumerator.name == term.reference.root)
        return Quantity{.constant = enumerator.value};
      names.push_back(enumerator.name);
    }
    return fail("there is no argument or enumerator '{}'; {}",
                term.reference.root, offer(term.reference.root, names));
  }
  if (term.measure != Measure::Constant)
    return resolveNamed(term, signature);
  if (format.isFloat)
    return Quantity{.constant = format.fromReal(
                        term.real.value_or(static_cast<double>(term.integer)))};
  if (term.real)
    return fail("'{}' is a whole number; compare it with one", other.name());
  // As in C, -1 is the largest unsigned value.
  return Quantity{.constant = term.integer < 0 && !format.isSigned &&
                                      other.measure == Measure::Value
                                  ? format.numberOf(term.integer)
                                  : term.integer};
}

Result<> resolveComparison(ResolvedConstraint &result,
                           const Signature &signature) {
  Term left = result.source.left;
  Term right = result.source.right;
  const auto precedence = [&](const Term &term) {
    return term.measure == Measure::Constant  ? 0
           : mayBeEnumerator(term, signature) ? 1
           : term.isCaptured                  ? 2
           : term.measure == Measure::Value   ? 3
                                              : 4;
  };
  result.comparison = result.source.comparison;
  if (precedence(left) < precedence(right)) {
    std::swap(left, right);
    result.comparison = mirrored(result.comparison);
  }
  result.left = INVIVO_TRY(resolveNamed(left, signature));
  result.right = INVIVO_TRY(resolveAgainst(right, result.left, signature));
  const NumberFormat first = result.left.format();
  const NumberFormat second = result.right.format();
  if (!result.right.isConstant() && (first.isFloat || second.isFloat) &&
      first != second)
    return fail("a float can only be compared with a constant or another of "
                "its type");
  const bool isPointer = result.right.measure == Measure::Value &&
                         result.right.operand.type->isPointer();
  if (result.left.measure == Measure::End ||
      result.right.measure == Measure::End)
    return isPointer && result.comparison == Comparison::Equal
               ? Result<>()
               : fail("write end(BEGIN) == END, with two pointers");
  if (isPointer && result.left.measure != Measure::Value)
    return wrongType(result.right.operand, "a number; try a star before it");
  return {};
}

Result<> resolveForm(ResolvedConstraint &result, const Signature &signature) {
  const Constraint &source = result.source;
  if (source.left.measure == Measure::Constant)
    return {};
  const Operand operand = INVIVO_TRY(resolve(source.left.reference, signature));
  const Type &type = *operand.type;
  result.left = {Measure::Value, false, operand};
  result.right.constant = source.right.integer;
  const auto require = [&](bool condition, std::string_view needed) {
    return condition ? Result<>() : wrongType(operand, needed);
  };
  switch (source.form) {
  case Form::String:
    return require(type.pointsToVoid() ||
                       (type.element && type.element->isNumber() &&
                        type.element->isPlain()),
                   "a C string");
  case Form::File:
    return require(type.mayPointToBytes() || type.kind == Type::Kind::String,
                   "a C string");
  case Form::Stream:
    return require(type.kind == Type::Kind::Integer ||
                       (type.isPointer() && !type.element->isNumber()),
                   "a FILE * or a descriptor");
  case Form::Output:
    return require(type.isPointer(), "a pointer");
  default:
    return require(type.kind == Type::Kind::Integer ||
                       type.kind == Type::Kind::Enum,
                   "an integer");
  }
}

} // namespace

std::string Quantity::name() const {
  // By Term::Measure.
  constexpr std::array calls = {"", "", "len", "size", "end"};
  const std::string call = calls.at(static_cast<std::size_t>(measure));
  const std::string inner =
      call.empty() ? operand.name : call + "(" + operand.name + ")";
  return isCaptured ? "captured(" + inner + ")" : inner;
}

Result<Operand> resolve(const Reference &reference,
                        const Signature &signature) {
  const Parameter *parameter = findParameter(reference.root, signature);
  if (!parameter) {
    std::vector<std::string> names;
    names.reserve(signature.parameters.size());
    for (const Parameter &known : signature.parameters)
      names.push_back(known.name);
    return fail("there is no argument '{}'; {}", reference.root,
                offer(reference.root, names));
  }
  Operand operand = operandOf(*parameter);
  if (parameter->location.kind == Location::Kind::Unknown)
    return fail("'{}' is passed in a way that is not modelled, and keeps the "
                "host's value",
                parameter->name);
  for (const Reference::Step &step : reference.steps)
    operand = INVIVO_TRY(takeStep(operand, step));
  return operand;
}

Result<ResolvedConstraint> resolve(const Constraint &constraint,
                                   const Signature &signature) {
  ResolvedConstraint result{constraint};
  const Result<> resolved = constraint.form == Form::Compare
                                ? resolveComparison(result, signature)
                                : resolveForm(result, signature);
  if (!resolved)
    return fail("{}: {}", constraint.describe(), resolved.error().message);
  return result;
}

Signature withResult(Signature signature) {
  if (signature.result && signature.result->kind != Type::Kind::Void)
    signature.parameters.push_back(
        {"result", signature.result, resultLocation});
  return signature;
}

bool namesArgumentsOf(const Constraint &constraint,
                      const Signature &signature) {
  return resolve(constraint, signature) ||
         std::ranges::all_of(std::array{&constraint.left, &constraint.right},
                             [&](const Term *term) {
                               return term->measure == Measure::Constant ||
                                      findParameter(term->reference.root,
                                                    signature);
                             });
}

std::optional<Wide> evidentLength(const Operand &operand,
                                  const CapturedCall &call) {
  const Type &type = *operand.type;
  const std::uint64_t elementSize = elementSizeOf(type);
  if (type.kind == Type::Kind::Array || type.count != 0)
    return type.count;
  const auto start = call.valueAt(pointerOf(operand).place);
  if (!start)
    return std::nullopt;
  if (type.isContainer()) {
    const auto second = call.valueAt(membersOf(operand).at(1).place);
    return second && type.kind == Type::Kind::Vector
               ? std::optional((*second - *start) / elementSize)
               : second;
  }
  if (*start == 0)
    return 0;
  if (type.element->kind == Type::Kind::Character)
    if (const auto text = call.readString(*start, elementSize))
      return text->size() / elementSize;
  const Extent extent = call.extentOf(*start);
  return extent.isObject
             ? std::optional((extent.range.end - *start) / elementSize)
             : std::nullopt;
}

std::optional<Wide> valueIn(const Quantity &quantity,
                            const CapturedCall &call) {
  if (quantity.isConstant())
    return quantity.constant;
  const Operand &operand = quantity.operand;
  if (quantity.measure == Measure::Value)
    return call.valueAt(operand.place);
  const auto length = evidentLength(operand, call);
  if (!length || quantity.measure == Measure::Length)
    return length;
  return *length * elementSizeOf(*operand.type) +
         (quantity.measure == Measure::End
              ? call.valueAt(pointerOf(operand).place).value_or(0)
              : 0);
}

bool holdsIn(const ResolvedConstraint &constraint, const CapturedCall &call) {
  const auto left = valueIn(constraint.left, call);
  const auto right = valueIn(constraint.right, call);
  return left && right && compare(*left, constraint.comparison, *right);
}

} // namespace invivo
