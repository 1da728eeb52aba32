// What a campaign leaves for the next, beside its corpus and findings.
// docs/formats.md gives the keys.
#pragma once

#include "tools/libinvivo/campaign/schedule.h"
#include "tools/libinvivo/campaign/waypoint_ledger.h"
#include "tools/worker/protocol.h"

namespace invivo::campaign {

struct StoredPoint {
  /// Stands for the plan under which the rest was found.
  std::string plan;
  /// By a key that survives a recapture.
  std::map<std::string, Standing> snapshots;
  /// What its corpus reaches beyond the captured lines.
  Lines newLines;
  WaypointLedger waypoints;
};

/// When the count of reached lines changed.
struct Milestone {
  double seconds = 0;
  std::uint64_t lines = 0;
};

struct StoredSchedule {
  /// Stands for the bitcode that the lines are of.
  std::string code;
  std::uint64_t turns = 0;
  Lines total;
  Lines captured;
  /// By the name of the corpus.
  std::map<std::string, StoredPoint> points;

  /// The rest is for the reports. Seconds are of all campaigns on this code.
  double seconds = 0;
  std::vector<Milestone> history;
  std::vector<worker::Branch> branches;
  /// As LineCoverage has them.
  std::map<std::string, std::string> checksums;
  std::string sourceRoot;
  /// For a merge: the last campaign's paths, by ID.
  std::map<std::string, std::string> images;

  /// The captured lines, and those of every point.
  Lines reached() const;

  /// Whether `text` is known not to be what the file was compiled from.
  bool isOtherSource(const std::string &file, std::string_view text) const;
};

/// An empty one if the folder has none.
Result<StoredSchedule> readSchedule(const Path &folder);
Result<> writeSchedule(const Path &folder, const StoredSchedule &schedule);

} // namespace invivo::campaign
