// AFLive's constraints, which count arguments their own way and leave it to the
// types whether a value or a length is meant.
#pragma once

#include "typesys/constraints/rules.h"
#include "typesys/types/signature.h"

#include <set>

namespace invivo {

struct AfliveConstraint {
  enum class Right : std::uint8_t { Argument, Constant, Captured, File };

  std::string origin;
  /// Among the arguments that are not skipped.
  std::uint64_t left = 0;
  Comparison comparison = Comparison::Equal;
  Right kind = Right::Constant;
  Wide right = 0;
  bool dereferences = false;
  bool isSigned = false;
};

struct AfliveRules {
  std::string origin;
  std::set<std::uint64_t> skipped;
  std::vector<AfliveConstraint> constraints;
};

/// The rules are lenient, since AFLive clamps the captured call too. What they
/// say of pointers is probed like a guess, as they are often for other versions
/// of a library.
Result<Rules> translate(const AfliveRules &rules, const Signature &signature);

} // namespace invivo
