// An image's snapshots, grouped by point, with what is to be fuzzed in each.
#pragma once

#include "capture/image/image.h"
#include "tools/worker/protocol.h"

namespace invivo {

/// One snapshot, ready to run.
struct Target {
  Plan plan;
  /// The bytes of the plan's fields in the captured call.
  std::vector<std::string> captured;
  /// Why it cannot be fuzzed, or empty.
  std::string obstacle;
  Signature signature;
};

/// In the order of capture; never empty.
using PointTargets = std::vector<Target>;

/// With no `names`, all points. Where `constraints` name arguments of a point,
/// those are all that is fuzzed there.
Result<std::vector<PointTargets>>
findTargets(const Image &image, const std::vector<std::string> &names,
            const Limits &limits,
            const std::vector<std::string> &constraints = {});

worker::Request requestFor(const Image &image, const Target &target,
                           const Path &scratchFolder);

} // namespace invivo
