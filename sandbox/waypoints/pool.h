// One domain's aggregates, and the inputs that they come from. At all times
// those inputs alone give the same aggregates, and none of them can be spared
// for a key that it holds.
#pragma once

#include "jit/waypoints/include/invivo/domain.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>

namespace invivo::sandbox {

using waypoints::Word;
using Reducer = std::function<Word(Word aggregate, Word value)>;

inline Word reduceBy(waypoints::Reduction reduction, Word aggregate,
                     Word value) {
  using enum waypoints::Reduction;
  if (reduction == Maximum)
    return std::max(aggregate, value);
  // As bit_floor, without its branch.
  const Word highest = value & Word{1} << (63 - std::countl_zero(value | 1));
  return aggregate | (reduction == Union ? value : highest);
}

struct KeyValue {
  std::uint32_t key = 0;
  /// The own key of the site that it is from.
  std::uint32_t site = 0;
  Word value = 0;
};

class WaypointPool {
public:
  struct Waypoint {
    std::string input;
    std::size_t heldKeys = 0;
  };

  struct Best {
    Word value = 0;
    Word captured = 0;
    /// Higher is better, for any reducer.
    Word rank = 0;
    std::uint32_t site = 0;
    std::shared_ptr<Waypoint> waypoint;
  };

  WaypointPool(Reducer reduce, Word start, waypoints::Measure measure,
               std::size_t keyCount);

  /// All values of the captured call, which the best is measured against.
  void setCaptured(std::span<const KeyValue> values);

  /// Keeps the input if it changes an aggregate, and drops those that it
  /// supersedes.
  bool offer(std::string_view input, std::span<const KeyValue> values);

  std::span<const Word> aggregates() const { return all; }
  Word aggregateOf(std::uint32_t key) const {
    return key < all.size() ? all[key] : start;
  }
  /// Oldest first.
  const std::vector<std::shared_ptr<Waypoint>> &members() const { return kept; }

  /// One to mutate, where there is any.
  const std::string &choose(std::minstd_rand &random) const;

  /// With no waypoint if there are no members.
  Best best() const;

private:
  struct Holder {
    KeyValue given;
    std::shared_ptr<Waypoint> waypoint;
  };

  Word distanceOf(Word aggregate) const;
  Word capturedAt(std::uint32_t key) const;
  Word rankOf(std::uint32_t key) const;
  void dropSuperseded(std::vector<Holder> &holders, Word aggregate) const;
  Best widest() const;

  Reducer reduce;
  Word start;
  waypoints::Measure measure;
  std::vector<Word> all;
  /// By key, oldest first.
  std::map<std::uint32_t, std::vector<Holder>> holders;
  std::vector<std::shared_ptr<Waypoint>> kept;
  /// The aggregates that the captured call alone gives.
  std::map<std::uint32_t, Word> captured;
  /// The key of the highest rank.
  std::optional<std::uint32_t> leader;
};

} // namespace invivo::sandbox
