// An argument, or something that is reached from one.
#pragma once

#include "typesys/types/signature.h"

#include <optional>

namespace invivo {

struct Operand {
  /// As a constraint spells it, such as "strm->next_in" or "*size".
  std::string name;
  /// For a reference, what it refers to.
  const Type *type = nullptr;
  Place place;
  /// Where the rest of a struct in two registers is.
  Location secondHalf;

  /// It has no address.
  bool isInRegister() const {
    return place.offsets.empty() && place.root.kind != Location::Kind::Stack;
  }
};

Operand operandOf(const Parameter &parameter);
/// Of a pointer or an array.
Operand elementOf(const Operand &operand, std::uint64_t index);
/// Of a pointer, and named with a star.
Operand targetOf(const Operand &pointer);

struct MemberOperand : Operand {
  std::string memberName;
  bool isPublic = true;
};

/// Of a struct or container, with those of its bases and anonymous parts.
std::vector<MemberOperand> membersOf(const Operand &operand);

/// The pointer to a container's elements; anything else is returned as it is.
Operand pointerOf(const Operand &operand);

/// The size of what a pointer, array or container counts; 1 for void.
std::uint64_t elementSizeOf(const Type &type);

} // namespace invivo
