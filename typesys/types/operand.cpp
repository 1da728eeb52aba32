#include "typesys/types/operand.h"

#include <fmt/format.h>

namespace invivo {
namespace {

using Kind = Type::Kind;

NumberFormat formatOf(const Type &type) {
  // An array stands for its first byte, which is always there to be read.
  if (!type.isNumber())
    return {static_cast<std::uint8_t>(type.kind == Kind::Array ? 8 : 64)};
  return {static_cast<std::uint8_t>(8 * type.size), type.isSigned,
          type.kind == Kind::Float};
}

void followPointer(Operand &operand) {
  operand.place.offsets.push_back(0);
  operand.place.fillsWord = false;
}

void setType(Operand &operand, const Type *type) {
  if (type->kind == Kind::Reference) {
    followPointer(operand);
    type = type->element;
  }
  operand.type = type;
  operand.place.format = formatOf(*type);
}

Operand partOf(Operand whole, std::string name, const Type *type,
               std::uint64_t bitOffset) {
  Place &place = whole.place;
  bitOffset += place.shift;
  place.fillsWord = false;
  if (whole.isInRegister()) {
    if (bitOffset >= 64)
      place.root = whole.secondHalf;
    place.shift = bitOffset % 64;
  } else {
    if (place.offsets.empty())
      place.root.index += bitOffset / 8;
    else
      place.offsets.back() += bitOffset / 8;
    place.shift = bitOffset % 8;
  }
  whole.name = std::move(name);
  setType(whole, type);
  return whole;
}

std::string bracketed(const std::string &name) {
  return name.starts_with('*') ? "(" + name + ")" : name;
}

} // namespace

Operand operandOf(const Parameter &parameter) {
  Operand operand{.name = parameter.name,
                  .place = {.root = parameter.location},
                  .secondHalf = parameter.secondHalf};
  if (parameter.isIndirect)
    followPointer(operand);
  setType(operand, parameter.type);
  return operand;
}

Operand elementOf(const Operand &operand, std::uint64_t index) {
  Operand start = operand;
  if (operand.type->isPointer())
    followPointer(start);
  const Type *element = operand.type->element;
  return partOf(start, fmt::format("{}[{}]", bracketed(operand.name), index),
                element, 8 * index * element->size);
}

Operand targetOf(const Operand &pointer) {
  Operand target = elementOf(pointer, 0);
  target.name = "*" + pointer.name;
  return target;
}

std::vector<MemberOperand> membersOf(const Operand &operand) {
  const std::string prefix = operand.name.starts_with('*')
                                 ? bracketed(operand.name.substr(1)) + "->"
                                 : operand.name + ".";
  std::vector<MemberOperand> members;
  for (const Type::Member &member : operand.type->members) {
    Operand part =
        partOf(operand, prefix + member.name, member.type, member.bitOffset);
    part.place.stringPart = member.stringPart;
    if (member.bits != 0)
      part.place.format.bits = member.bits;
    if (!member.name.empty()) {
      members.push_back({part, member.name, member.isPublic});
      continue;
    }
    part.name = operand.name;
    for (MemberOperand &inner : membersOf(part)) {
      inner.isPublic &= member.isPublic;
      members.push_back(std::move(inner));
    }
  }
  return members;
}

Operand pointerOf(const Operand &operand) {
  if (!operand.type->isContainer())
    return operand;
  Operand pointer = membersOf(operand).front();
  pointer.name = operand.name;
  return pointer;
}

std::uint64_t elementSizeOf(const Type &type) {
  return std::max<std::uint64_t>(type.element->size, 1);
}

} // namespace invivo
