// Gives waypoints half of the work. They are kept out of libFuzzer's own
// corpus, which could not let go of one that is superseded.
#pragma once

#include "typesys/inputs/mutator.h"

#include <functional>
#include <optional>
#include <random>

namespace invivo::sandbox {

/// Returns null while there is none.
using WaypointChooser = std::function<const std::string *(std::minstd_rand &)>;

class WaypointBursts {
public:
  /// The work done so far. Waypoints are often the slowest inputs, so half of
  /// the mutations could take nearly all the time.
  using Meter = std::int64_t (*)();

  /// With no meter, every mutation is the same work.
  WaypointBursts(WaypointChooser choose, std::uint32_t seed, Meter meter)
      : choose(std::move(choose)), random(seed), meter(meter) {}

  /// If it is the waypoints' turn, puts a mutation of one in the buffer and
  /// returns its size.
  std::optional<std::size_t>
  mutate(Mutator &mutator, std::span<std::uint8_t> buffer, unsigned seed);

  /// For the mutator's changes to bytes. Within `mutate` it takes some on
  /// itself, as progress mostly comes a bit at a time. Returns whether it has.
  bool flipBit(std::span<std::uint8_t> bytes);

private:
  bool takeTurn();

  WaypointChooser choose;
  std::minstd_rand random;
  Meter meter;
  std::int64_t mutations = 0;
  std::int64_t burstStart = 0;
  /// How much more work coverage has had than the waypoints. Unless it is
  /// negative, this burst is the waypoints'.
  std::int64_t credit = 0;
  /// The last mutation, and how many more go on from it.
  std::string current;
  unsigned depthLeft = 0;
  bool isMutating = false;
};

} // namespace invivo::sandbox
