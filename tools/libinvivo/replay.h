// Runs single inputs, each in a fresh process.
#pragma once

#include "tools/worker/protocol.h"

#include <functional>

namespace invivo {

struct ReplayOptions {
  Path image;
  /// With none, the first captured call runs unchanged.
  std::vector<std::string> inputs;
  /// Needed for an input that has no stored plan, if there are several points.
  std::vector<std::string> points;
  /// Polled; ends the replay with an error.
  std::function<bool()> isCancelled;
};

struct ReplayResult {
  /// Empty for the captured call.
  std::string input;
  std::string point;
  /// How the call ended, where there is no finding.
  std::string ending;
  std::optional<worker::Finding> finding;
};

/// An input runs under the plan stored with it, on that plan's snapshot. For an
/// input with no plan, or one from another image, each of the point's snapshots
/// is tried until one faults.
Result<std::vector<ReplayResult>> replay(const ReplayOptions &options);

} // namespace invivo
