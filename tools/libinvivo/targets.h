// An image's snapshots, grouped by point, with what is to be fuzzed in each.
#pragma once

#include "capture/image/image.h"
#include "tools/worker/protocol.h"
#include "typesys/config.h"

namespace invivo {

/// One snapshot, ready to run.
struct Target {
  Plan plan;
  /// The bytes of the plan's fields in the captured call.
  std::vector<std::string> captured;
  /// Why it cannot be fuzzed, or empty.
  std::string obstacle;
};

struct Point {
  /// In the order of capture; never empty.
  std::vector<Target> targets;
  Signature signature;
  Rules given;
  Rules inferred;
  std::optional<UntilKind> until;
  /// Only where points are ranked.
  Merits merits;
  /// Arguments whose guesses have been refuted.
  std::set<std::string> withdrawn;
  /// What was asked for but keeps the host's value.
  std::vector<std::string> notes;

  const Plan &plan() const { return targets.front().plan; }
  bool canBeFuzzed() const {
    return std::ranges::count(targets, "", &Target::obstacle) > 0;
  }
};

struct PointChoice {
  /// With none, those of the configuration; with neither, all.
  std::vector<std::string> names;
  Config config;
  /// Each is for the points that have its arguments.
  std::vector<std::string> constraints;
  Limits limits;
  /// Best first, instead of in the order of capture.
  bool isRanked = false;
};

/// An error is a mistake in the choice.
Result<std::vector<Point>> findPoints(const Image &image,
                                      const PointChoice &choice);

/// Plans the point's targets again, with that argument as the host gave it.
Result<> withdrawGuess(const Image &image, Point &point,
                       const std::string &argument);

/// The linkage names of all that have bitcode.
std::set<std::string> functionsIn(const Image &image);

worker::Request requestFor(const Image &image, const Target &target,
                           const Path &scratchFolder);

} // namespace invivo
