// From an input and the plan stored with it to the snapshots that can run it.
#pragma once

#include "tools/engine/planning/targets.h"

namespace invivo {

/// One snapshot, ready for any input of one plan.
struct Route {
  worker::Setup setup;
  /// The point has other snapshots.
  bool hasSiblings = false;
  /// That of the inputs, where the setup has another.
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
/// On the plan's own snapshot for a finding of this image. Otherwise on each
/// that suits, with those of the same captured function first. Never empty.
Result<std::vector<Target>> targetsFor(const Image &image, const Plan &plan,
                                       bool isFinding);
} // namespace synthesis

} // namespace invivo
