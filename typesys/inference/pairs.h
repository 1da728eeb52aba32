// Which number or end pointer says how long which block is.
#pragma once

#include "typesys/inference/candidates.h"

namespace invivo {

struct Pair {
  const Candidate *pointer = nullptr;
  const Candidate *limit = nullptr;
  /// "len", "size" or "end".
  std::string measure;
  int score = 0;
  bool isGuess = false;
  std::string evidence;

  /// In bytes. Nothing where the call contradicts the pair.
  std::optional<std::uint64_t> sizeIn(const CapturedCall &call) const;
};

/// Each candidate is in at most one, on the best evidence first. With no calls,
/// only the code and the declaration count. By the pointers' order.
std::vector<Pair> findPairs(const Candidates &candidates, const Calls &calls);

/// The number between the two, as in (buffer, offset, length), if the length
/// seems to count from there. Null for none, or where it is always 0.
const Candidate *findOffset(const Pair &pair, const Candidates &candidates,
                            const Calls &calls);

} // namespace invivo
