// The snapshots of some images, grouped by point, with what is to be fuzzed in
// each.
#pragma once

#include "capture/image/image.h"
#include "tools/protocol/worker_channel.h"
#include "typesys/constraints/config.h"

#include <span>

namespace invivo {

/// One snapshot, ready to run.
struct Target {
  /// It outlives this.
  const Image *image = nullptr;
  Plan plan;
  /// The bytes of the plan's fields in the captured call.
  std::vector<std::string> captured;
  /// Why it cannot be fuzzed, or empty.
  std::string obstacle;
  /// The obstacle is only that a look for other ways in has found none.
  bool isVoid = false;
  /// Fields that wait for their trial, and those that have passed it. The plan
  /// has only the latter.
  CapturedFields candidates;
  CapturedFields observed;

  const Snapshot &snapshot() const { return image->snapshots[plan.snapshot]; }
  const CallContext &context() const { return image->contexts[plan.snapshot]; }
};

struct Point {
  /// In the order of capture; never empty.
  std::vector<Target> targets;
  Signature signature;
  Rules given;
  Rules inferred;
  std::optional<UntilKind> until;
  /// The configuration's `valid`.
  std::vector<std::string> validRules;
  /// It may lead to the diff's code, by direct calls or by the addresses that
  /// those take.
  bool mayReachChange = false;
  /// It was only captured as a way to a named inner function, whose crashes are
  /// tried on it.
  bool isOnlyCaller = false;
  /// Nobody has named it, and it has no fields but candidates.
  bool isTentative = false;
  /// Only where points are ranked.
  Merits merits;
  /// Arguments whose guesses have been refuted.
  std::set<std::string> withdrawn;
  std::vector<Repair> repairs;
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
  bool checksUndefined = false;
  /// Linkage names.
  std::set<std::string> changedFunctions;
  bool vouchesForNames = true;
};

/// An error is a mistake in the choice.
Result<std::vector<Point>> findPoints(std::span<const Image> images,
                                      const PointChoice &choice);

/// Sets aside the calls that `given` does not want, and fills in `inferred`.
Result<> inferFromCalls(Point &point);
/// Gives a layout to each target that has no obstacle yet. An error is a
/// mistake in `given`.
Result<> planTargets(Point &point);

/// Whether the target's only obstacle is that it has no fields.
bool lacksFields(const Point &point, const Target &target);

/// Plans the point's targets again, with that argument as the host gave it.
Result<> withdrawGuess(Point &point, const std::string &argument);

/// Plans the point's targets again with the repair. Returns a description of
/// it; nothing if it was already made.
Result<std::optional<std::string>> addRepair(Point &point,
                                             const Repair &repair);

/// Whether the inner call's data is a part of the outer one's.
bool passesDataOn(const Target &outer, const Target &inner);

/// Their paths, in quotes.
std::string namesOf(std::span<const Image> images);

/// The linkage names of all that have bitcode.
std::set<std::string> functionsIn(const Image &image);

worker::Setup setupFor(const Target &target, const Options &options,
                       const Path &scratchFolder);

} // namespace invivo
