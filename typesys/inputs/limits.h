// The bounds of one execution.
#pragma once

#include <cstdint>

namespace invivo {

struct Limits {
  static constexpr double shortestTimeout = 0.01;
  static constexpr double longestTimeout = 86400;
  static constexpr std::uint64_t mostMemory = 1 << 19;

  /// Processor time of one execution.
  double timeoutSeconds = 5;
  /// What one execution may have allocated at once.
  std::uint64_t memoryMegabytes = 2048;
  /// Beyond that, an allocation fails instead of being a finding.
  bool returnsNull = false;

  bool areValid() const {
    return timeoutSeconds >= shortestTimeout &&
           timeoutSeconds <= longestTimeout && memoryMegabytes >= 1 &&
           memoryMegabytes <= mostMemory;
  }
};

/// Where an execution ends.
struct Until {
  static constexpr std::uint64_t mostSteps = 1'000'000'000'000'000;

  /// Past the point's return, towards the host's exit.
  bool goesOn = false;
  /// A bound on that; 0 for none.
  std::uint64_t steps = 0;

  bool operator==(const Until &) const = default;
};

/// A longer input is only kept for new edges, and shorter ones are made from
/// it.
inline constexpr std::uint64_t longInputSize = 1 << 16;

} // namespace invivo
