// Tries a user's reducer for the two properties that make every change of an
// aggregate a step forward. Only on values that executions have given it, as it
// need not be written for others.
#pragma once

#include "sandbox/waypoints/pool.h"

namespace invivo::sandbox {

class ReducerCheck {
public:
  ReducerCheck(Reducer reduce, Word start)
      : reduce(std::move(reduce)), start(start) {}

  /// Before the value is folded in. Returns a case that breaks a property.
  std::optional<std::string> findFlaw(Word aggregate, Word value);

private:
  std::optional<std::string> findFlawFrom(Word aggregate, Word value) const;

  Reducer reduce;
  Word start;
  /// The first distinct values.
  std::vector<Word> samples;
};

} // namespace invivo::sandbox
