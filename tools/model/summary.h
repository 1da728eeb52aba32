// What a campaign did and found.
#pragma once

#include "tools/model/coverage.h"
#include "tools/model/finding.h"
#include "tools/model/refusal.h"
#include "typesys/inputs/limits.h"
#include "typesys/support/files.h"

#include <algorithm>

namespace invivo {

struct PointSummary {
  std::string function;
  /// With the parameter types, where the image holds overloads.
  std::string label;
  std::uint64_t executions = 0;
  /// The lines that its corpus reaches and the captured calls do not.
  std::uint64_t newLines = 0;
  /// Inputs in `corpusFolder`, which is relative to the output folder.
  std::uint64_t corpus = 0;
  std::string corpusFolder;
  std::vector<std::string> fuzzed;
  std::vector<std::string> constraints;
  /// The farthest of its snapshots.
  Until until;
  /// Its inputs are calls of drivers, and some of those invent objects.
  bool isSynthesized = false;
  bool invents = false;

  std::string describeInputs() const;
  /// Whether the finding came of fuzzing this point.
  bool hasFound(const SavedFinding &finding) const;
};

struct KeptDriver {
  std::string function;
  bool invents = false;
  /// By parameter: what becomes of an object that is not used afterwards.
  std::map<std::string, std::string> fates;
};

struct DroppedDriver {
  std::string function;
  std::string reason;
};

/// Where data entered the library, or could, and nothing was mutated.
struct Omission {
  std::string function;
  std::string reason;
  std::string remedy;
  /// The unreached lines behind the function.
  std::uint64_t lines = 0;

  /// Largest first.
  static void sort(std::vector<Omission> &omissions);
};

struct LineCounts {
  std::uint64_t total = 0;
  std::uint64_t captured = 0;
  std::uint64_t fuzzed = 0;

  /// Rounded down, so that 100 means all.
  std::uint64_t percentReached() const {
    return total == 0 ? 0 : 100 * fuzzed / total;
  }
};

/// Its `input` is relative to the output folder.
struct DomainSummary : Record {
  std::string point;

  /// Takes a point's best if that is better. `corpus` is that point's folder.
  void offer(const Record &own, const std::string &function,
             const Path &corpus);
};

struct DiffSummary {
  /// Of the library, and with code on them.
  std::uint64_t changedLines = 0;
  Lines unreached;
  /// The diff's files that no image has a function from.
  std::vector<std::string> absentFiles;
};

/// A campaign's place among those that share the work.
struct Shard {
  /// From 1.
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

/// What one campaign adds to the sums of a merged folder.
struct CampaignTotals {
  std::uint64_t executions = 0;
  double seconds = 0;
  /// Executions by corpus folder.
  std::map<std::string, std::uint64_t> points;
  std::map<std::string, std::uint64_t> refusedCalls;
  std::uint64_t unfinished = 0;
  Shard shard;
  PassedOver passedOver;
};

struct Summary {
  std::uint64_t executions = 0;
  double seconds = 0;
  std::uint64_t seed = 0;
  LineCounts lines;
  std::vector<PointSummary> points;
  /// The labels of the points that got no time.
  std::vector<std::string> leftOut;
  std::vector<Omission> notFuzzed;
  /// What is in front of the largest regions that were not reached.
  std::vector<Branch> blockers;
  /// A sentence for each process that died or failed under the capture.
  std::vector<std::string> hostFailures;
  /// The commonest first.
  std::vector<RefusedCall> refusals;
  std::vector<SavedFinding> findings;
  std::vector<SavedFinding> accepted;
  std::vector<SavedFinding> doubtful;
  std::map<std::string, std::uint64_t> refusedCalls;
  std::uint64_t unfinished = 0;
  PassedOver passedOver;
  bool hasSeveralImages = false;
  std::map<std::string, DomainSummary> waypoints;
  std::optional<DiffSummary> diff;
  bool hasSynthesis = false;
  std::vector<KeptDriver> keptDrivers;
  std::vector<DroppedDriver> droppedDrivers;
  /// Doubtful crashes of calls among which is no target.
  std::uint64_t unlistedDoubts = 0;
  /// What was left out, and why.
  std::vector<std::string> notes;
  Shard shard;
  /// An ID for this run of a campaign.
  std::string campaign;
  /// In a merged folder, by that ID, so that no campaign counts twice.
  std::map<std::string, CampaignTotals> merged;

  /// Adds its executions to those of the same call, path and point.
  void addRefusal(const RefusedCall &added);

  /// Drops the doubtful crashes that another call has shown to be bugs.
  void dropSettledDoubts();
  /// Those of all three lists.
  std::vector<SavedFinding> allFindings() const;

  std::string describeDrivers() const;
  /// The doubtful crashes by rule, the largest group first.
  std::vector<std::vector<SavedFinding>> groupDoubts() const;
  /// A sentence, or nothing if there were none.
  std::string describePassedOver() const;
};

} // namespace invivo
