#include "sandbox/waypoints/reducer_check.h"

#include <fmt/format.h>

#include <algorithm>

namespace invivo::sandbox {

std::optional<std::string> ReducerCheck::findFlawFrom(Word aggregate,
                                                      Word value) const {
  const Word once = reduce(aggregate, value);
  if (const Word twice = reduce(once, value); twice != once)
    return fmt::format("changes with a repeated value: from {}, the value {} "
                       "gives {} once and {} twice",
                       aggregate, value, once, twice);
  for (const Word other : samples) {
    const Word forwards = reduce(once, other);
    const Word backwards = reduce(reduce(aggregate, other), value);
    if (forwards != backwards)
      return fmt::format("depends on the order of values: from {0}, {1} then "
                         "{2} gives {3}, but {2} then {1} gives {4}",
                         aggregate, value, other, forwards, backwards);
  }
  return std::nullopt;
}

std::optional<std::string> ReducerCheck::findFlaw(Word aggregate, Word value) {
  constexpr std::size_t mostSamples = 32;
  const bool isSample =
      samples.size() < mostSamples && std::ranges::count(samples, value) == 0;
  if (!isSample && reduce(aggregate, value) == aggregate)
    return std::nullopt;
  auto flaw = findFlawFrom(start, value);
  if (!flaw)
    flaw = findFlawFrom(aggregate, value);
  if (isSample)
    samples.push_back(value);
  return flaw;
}

} // namespace invivo::sandbox
