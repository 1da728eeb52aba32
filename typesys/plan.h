// All that gives an input its meaning. Stored with every corpus and finding.
#pragma once

#include "typesys/layout.h"
#include "typesys/synthesis/drivers.h"

#include <memory>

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

struct Plan {
  /// The name that users see.
  std::string function;
  PointId point;
  std::string imageId;
  std::size_t snapshot = 0;
  Layout layout;
  Limits limits;
  Until until;
  /// Nobody has vouched that it may be called with any data: it was discovered
  /// inside the library, where its callers may have checked that.
  bool isInner = false;
  /// Signed overflow and oversized shifts are findings.
  bool checksUndefined = false;
  /// The fault is in an access that optimisation takes out.
  bool isUnoptimised = false;
  /// The ID of the one that an input is kept for, as it may have several.
  std::string soughtFinding;
  /// Which allocation of an execution fails, from 1; 0 for none.
  std::uint32_t failingAllocation = 0;
  /// If set, an input is a sequence of their calls. The layout is then empty,
  /// and `point` only names the corpus.
  std::shared_ptr<const synthesis::Drivers> drivers;

  /// These are not stored: they are the signature's. The bits of the function's
  /// result, if that is an integer or a pointer; otherwise 0.
  std::uint8_t resultBits = 0;
  /// The registers in which it may return a pointer.
  std::uint8_t resultWords = 2;
};

} // namespace invivo
