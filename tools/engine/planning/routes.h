// From an input and the plan stored with it to the snapshots that can run it.
#pragma once

#include "tools/engine/planning/targets.h"

namespace invivo {

/// One snapshot, ready for any input of one plan.
struct Route {
  worker::Setup setup;
  /// The point has other snapshots.
  bool hasSiblings = false;
  /// The layout in which the inputs are stored, if it is not the setup's.
  std::optional<Layout> storedLayout;

  std::string encode(const std::string &input) const;
};

struct InputOrigin {
  /// For messages.
  std::string path;
  std::optional<Plan> plan;
  /// A corpus is shared by all of its point's snapshots.
  bool isOfOneSnapshot = false;
  /// The user has named the point.
  bool hasPoint = false;
};

/// Never empty. `points` are the image's.
Result<std::vector<Route>> findRoutes(const Image &image,
                                      const std::vector<Point> &points,
                                      const InputOrigin &origin,
                                      const Options &options,
                                      const Path &scratch);

namespace synthesis {
/// Targets for a plan with drivers. A finding of this image gets its own
/// snapshot. Otherwise each suitable one is returned, those of the same
/// captured function first. Never empty.
Result<std::vector<Target>> targetsFor(const Image &image, const Plan &plan,
                                       bool isFinding);
} // namespace synthesis

} // namespace invivo
