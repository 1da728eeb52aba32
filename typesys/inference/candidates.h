// The operands that inference considers, and what their names suggest.
#pragma once

#include "typesys/types/captured_call.h"
#include "typesys/types/operand.h"

#include <algorithm>

namespace invivo {

struct Candidate : Operand {
  /// Its own part of the name.
  std::string label;
  /// Among the parameters, or among its struct's members.
  std::size_t position = 0;
  /// Known only for a parameter itself.
  Uses uses;

  /// 0 where it cannot be read.
  Wide valueIn(const CapturedCall &call) const {
    return call.valueAt(pointerOf(*this).place).value_or(0);
  }
  bool pointsToConst() const { return type->element->isConst; }
  bool hasDeclaredSize() const {
    return uses.fixedBytes != 0 && uses.fixedBytes == uses.declared.bytes;
  }
  bool isBoundedBy(const Candidate &limit) const {
    return uses.declared.length == limit.position ||
           std::ranges::count(uses.boundedBy, limit.position) > 0;
  }
};

using Candidates = std::vector<Candidate>;

/// One for each parameter that is modelled. A length or a byte pointer that the
/// function reads through a pointer stands in for that pointer.
Candidates parameterCandidates(const Signature &signature);
/// A struct with more does not just describe one buffer.
inline constexpr std::size_t mostMembersOfBuffer = 6;

/// The members of a struct, or of one that is pointed to. Of a larger one, only
/// those that are named as input.
Candidates memberCandidates(const Candidate &whole);

bool namesPosition(const Candidate &candidate);
bool namesLength(const Candidate &candidate);
bool namesCapacity(const Candidate &candidate);
bool namesEnd(const Candidate &candidate);
bool namesInput(const Candidate &candidate);
bool namesOutput(const Candidate &candidate);
bool namesPath(const Candidate &candidate);
bool isNamedAfter(const Candidate &length, const Candidate &pointer);

bool mayBeLength(const Candidate &candidate);
bool mayBeDescriptor(const Candidate &candidate);
/// A pointer to bytes that is not a handle.
bool mayBeData(const Candidate &candidate);
/// A pointer to wider numbers.
bool mayBeArray(const Candidate &candidate);
/// A pointer to constant structs that hold nothing but numbers.
bool mayBeRecords(const Candidate &candidate);

} // namespace invivo
