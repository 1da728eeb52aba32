// What a campaign leaves for the next one, beside its corpus and its findings.
// It is stored as schedule.json.
#pragma once

#include "tools/model/coverage.h"

namespace invivo {

using Names = std::set<std::string>;

/// How one snapshot has fared in the schedule.
struct SnapshotStats {
  std::uint64_t slices = 0;
  /// Recent gain for each unit of work.
  double rate = 0;
  /// Its fair share of the work so far, less what it has had.
  double credit = 0;
};

/// Which of a point's inputs are waypoints, by domain and snapshot. They all
/// share one corpus, so an input only leaves it once none of them needs it.
struct WaypointLedger {
  struct Domain {
    /// A hash of what gives its values their meaning, such as the diff.
    std::string basis;
    Record best;
    /// The names of inputs, by the key of the snapshot that needs them.
    std::map<std::string, Names> held;
  };
  using ByDomain = std::map<std::string, Names>;

  bool isHeld(const std::string &name) const;
  ByDomain heldBy(const std::string &snapshot) const;

  std::map<std::string, Domain> domains;
  /// The inputs that are in the corpus for no other reason.
  Names onlyWaypoints;
};

struct StoredPoint {
  /// A hash of the plan under which the rest was found.
  std::string plan;
  /// By a key that survives a new capture.
  std::map<std::string, SnapshotStats> snapshots;
  /// What its corpus reaches beyond the captured lines.
  Lines newLines;
  WaypointLedger waypoints;
};

/// A time at which the count of reached lines changed.
struct Milestone {
  double seconds = 0;
  std::uint64_t lines = 0;
};

struct StoredSchedule {
  /// A hash of the bitcode that the lines are of.
  std::string code;
  std::uint64_t slices = 0;
  Lines total;
  Lines captured;
  /// By the name of the corpus.
  std::map<std::string, StoredPoint> points;
  /// The rest is for the reports. Seconds are of all campaigns on this code.
  double seconds = 0;
  std::vector<Milestone> history;
  std::vector<Branch> branches;
  /// As in LineCoverage.
  std::map<std::string, std::string> checksums;
  std::string sourceRoot;
  /// The paths of the last campaign's images, by ID.
  std::map<std::string, std::string> images;

  /// The captured lines, and those of every point.
  Lines reached() const;
};

} // namespace invivo
