// What single arguments look like, before they are weighed against each other.
#pragma once

#include "typesys/inference/pairs.h"

namespace invivo {

struct Proposal {
  enum class Kind : std::uint8_t { Buffer, String, External, Output };
  struct Claim {
    std::string constraint;
    std::string evidence;
  };

  Kind kind = Kind::Buffer;
  Candidate subject;
  /// The names of the other arguments that it sets.
  std::vector<std::string> ties;
  std::vector<Claim> claims;
  bool isGuess = false;
  bool hasFixedSize = false;
  /// It has a size, but keeps the host's value.
  bool isKept = false;
  /// Its bytes in each call; 0 where it has none.
  std::vector<std::uint64_t> sizes;

  bool isWritable() const {
    return subject.type->isContainer() && subject.type->kind != Type::Kind::View
               ? !subject.type->isConst
               : !subject.pointsToConst();
  }
};

using Proposals = std::vector<Proposal>;

/// Buffers, strings and containers among the parameters, outputs included.
Proposals proposeBlocks(const Signature &signature,
                        const Candidates &candidates, const Calls &calls);
/// Files and streams that the host went on to open, or had yet to read.
Proposals proposeExternal(const Candidates &candidates, const Calls &calls);
/// A buffer that a struct describes.
Proposals proposeMembers(const Candidate &whole, const Calls &calls);

} // namespace invivo
