#include "typesys/constraints/shapes.h"

#include <algorithm>

namespace invivo {
namespace {

using Form = Constraint::Form;
using Kind = Field::Kind;

void shapeNumber(const Type &type, const Shape &shape, Field &field) {
  field.kind = Kind::Number;
  Domain &domain = field.domain;
  domain.least = field.place.format.least();
  domain.most = type.kind == Type::Kind::Bool ? 1 : field.place.format.most();
  if (shape.changingBits)
    domain.changingBits = *shape.changingBits;
  else
    for (const Type::Enumerator &enumerator : type.enumerators)
      if (!enumerator.isSentinel())
        domain.choices.push_back(enumerator.value);
  // An enum with only sentinels still needs a choice, since no choices would
  // mean any value.
  if (!shape.changingBits && domain.choices.empty() &&
      !type.enumerators.empty())
    domain.choices.push_back(type.enumerators.front().value);
}

void shapeContainer(const Operand &operand, Field &field) {
  using enum Tie::Measure;
  const Type &type = *operand.type;
  const bool isString = type.kind == Type::Kind::String;
  const bool isVector = type.kind == Type::Kind::Vector;
  const std::vector<MemberOperand> members = membersOf(operand);
  field.kind = Kind::Buffer;
  if (isString || isVector)
    field.storage = Field::Storage::Owned;
  for (std::size_t i = 1; i < members.size(); ++i)
    field.ties.push_back({isVector ? End
                          : i == 1 ? Length
                                   : Capacity,
                          "", members[i].place});
  if (type.count != 0)
    field.domain.least = field.domain.most = type.count;
}

void shapeArray(const Type &type, Field &field) {
  field.storage = Field::Storage::InPlace;
  const bool isString = field.kind == Kind::String;
  field.domain.least = isString ? 0 : type.count;
  field.domain.most = type.count - (isString ? 1 : 0);
}

Result<> shapeBlock(const Operand &operand, const Shape &shape, Field &field) {
  const Type &type = *operand.type;
  const Type &element = *type.element;
  field.elementSize = elementSizeOf(type);
  field.domain.most /= field.elementSize;
  field.ties = shape.ties;
  if (shape.form == Form::Output) {
    if (element.size == 0 && !type.pointsToVoid() && !field.ties.empty())
      return fail("the size of {} is not known", element.name);
    field.kind = Kind::Output;
    field.domain.most = field.format().most();
    field.stop = Field::Stop::IfChanged;
    return {};
  }
  if (!type.pointsToVoid() && !element.isPlain())
    return fail("'{}' has elements of the type {}, which are not plain "
                "numbers, so it keeps the host's value; fuzz single fields, as "
                "in '{}[0]'",
                operand.name, element.name, operand.name);
  // With no length, a terminator is all that can end it.
  const bool isString =
      shape.form == Form::String ||
      (!shape.hasLength && element.isNumber() &&
       (type.isPointer() || element.kind == Type::Kind::Character));
  field.kind = isString ? Kind::String : Kind::Buffer;
  if (type.isContainer())
    shapeContainer(operand, field);
  else if (type.kind == Type::Kind::Array)
    shapeArray(type, field);
  else if (!isString && !shape.hasLength)
    return fail("nothing says how long '{}' is; add a constraint such as "
                "'len({}) == size'",
                operand.name, operand.name);
  // The host goes on from what the call leaves in its variables.
  if (field.storage == Field::Storage::Borrowed && !field.place.offsets.empty())
    field.stop = Field::Stop::IfLonger;
  if (std::ranges::any_of(
          field.ties, [](const Tie &tie) { return tie.name.starts_with('*'); }))
    field.stop = Field::Stop::IfChanged;
  return {};
}

} // namespace

Tie tieOf(Term::Measure measure, const Operand &operand) {
  return {measure == Term::Measure::Length ? Tie::Measure::Length
          : measure == Term::Measure::Size ? Tie::Measure::Size
                                           : Tie::Measure::End,
          operand.name, operand.place};
}

Result<Field> shapeField(const Operand &operand, const Shape &shape) {
  if (!operand.type)
    return Field{.kind = Kind::StandardInput, .name = operand.name};
  const Type &type = *operand.type;
  Field field{.name = operand.name,
              .place = pointerOf(operand).place,
              .isGuess = shape.isGuess};
  if (shape.form == Form::File || shape.form == Form::Stream ||
      type.isStream()) {
    if (!shape.ties.empty())
      return fail("the length of a file or stream cannot be tied to '{}'",
                  shape.ties.front().name);
    field.kind = shape.form == Form::File ? Kind::File
                 : type.isPointer()       ? Kind::Stream
                                          : Kind::Descriptor;
  } else if (type.isNumber()) {
    shapeNumber(type, shape, field);
  } else if (type.kind == Type::Kind::Array &&
             (type.count == 0 || operand.isInRegister())) {
    return fail("'{}' is an array of unknown size or in a register; fuzz "
                "single elements",
                operand.name);
  } else if (type.element) {
    INVIVO_TRY(shapeBlock(operand, shape, field));
  } else {
    return fail("'{}' is {} ({}), which is not modelled and keeps the host's "
                "value",
                operand.name, type.limitation, type.name);
  }
  return field;
}

} // namespace invivo
