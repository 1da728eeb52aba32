// What a campaign did and found.
#pragma once

#include "tools/worker/protocol.h"
#include "typesys/config.h"
#include "typesys/support/text.h"

#include <algorithm>

namespace invivo {

struct PointSummary {
  std::string function;
  /// With the parameter types, where the image holds overloads.
  std::string label;
  std::uint64_t executions = 0;
  /// That its corpus reaches and the captured calls do not.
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

  std::string describeInputs() const {
    if (isSynthesized)
      return invents ? "synthesized calls with invented objects"
                     : "synthesized calls";
    return joined(constraints.empty() ? fuzzed : constraints);
  }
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

struct SavedFinding : worker::Finding {
  std::string point;
  /// The path of the image that it was found in.
  std::string image;
  /// Relative to the output folder.
  std::string inputFile;
  /// It happened again in a fresh process.
  bool isConfirmed = false;
  /// The input with the least change to the captured call, if it is minimised.
  std::optional<std::string> nearest;
  /// The configuration's reason, if it is accepted.
  std::string acceptance;

  bool isOf(const std::string &function, bool isSynthesized) const {
    return isSynthesized == !synthesizedCall.empty() &&
           (function == point ||
            (isSynthesized && function == synthesis::automatic));
  }
};

/// The reason for which the finding is accepted, or an empty one.
inline std::string acceptanceOf(const worker::Finding &finding,
                                const Acceptances &accepted) {
  for (const std::string &id : {finding.id, finding.formerId})
    if (finding.doubt.empty() && accepted.contains(id))
      return accepted.at(id);
  return {};
}

struct LineCounts {
  std::uint64_t total = 0;
  std::uint64_t captured = 0;
  std::uint64_t fuzzed = 0;
};

/// Its `input` is relative to the output folder.
struct DomainSummary : worker::Record {
  std::string point;

  /// Takes a point's best if that is better. `corpus` is that point's folder.
  void offer(const worker::Record &own, const std::string &function,
             const Path &corpus) {
    if (own.input.empty() || (own.rank <= rank && !input.empty()))
      return;
    *this = {own, function};
    input = corpus / own.input;
  }
};

struct DiffSummary {
  /// Of the library, and with code on them.
  std::uint64_t changedLines = 0;
  Lines unreached;
  /// As in Change.
  std::vector<std::string> absentFiles;
};

/// A campaign's place among those that share the work.
struct Shard {
  /// From 1.
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

/// What one campaign adds to the sums of a merged folder.
struct Effort {
  std::uint64_t executions = 0;
  double seconds = 0;
  /// Executions by corpus folder.
  std::map<std::string, std::uint64_t> points;
  std::map<std::string, std::uint64_t> refusedCalls;
  std::uint64_t unfinished = 0;
  Shard shard;
};

struct Summary {
  std::uint64_t executions = 0;
  double seconds = 0;
  std::uint64_t seed = 0;
  LineCounts lines;
  std::vector<PointSummary> points;
  /// The labels of the points that got no turn.
  std::vector<std::string> leftOut;
  std::vector<SavedFinding> findings;
  std::vector<SavedFinding> accepted;
  std::vector<SavedFinding> doubtful;
  std::map<std::string, std::uint64_t> refusedCalls;
  std::uint64_t unfinished = 0;
  bool hasSeveralImages = false;
  std::map<std::string, DomainSummary> waypoints;
  std::optional<DiffSummary> diff;
  bool hasSynthesis = false;
  std::vector<KeptDriver> keptDrivers;
  std::vector<DroppedDriver> droppedDrivers;
  /// Doubtful crashes of drivers, beyond those that are listed.
  std::uint64_t unlistedDoubts = 0;
  /// What was left out, and why.
  std::vector<std::string> notes;
  Shard shard;
  /// Stands for this invocation from its start to its end.
  std::string campaign;
  /// By that, so that none counts twice.
  std::map<std::string, Effort> merged;

  /// Drops the doubtful crashes that another call has shown to be bugs.
  void dropSettledDoubts() {
    for (const auto *list : {&findings, &accepted})
      for (const SavedFinding &real : *list)
        std::erase_if(doubtful, [&](const SavedFinding &doubted) {
          return real.isAt(doubted);
        });
  }

  std::string describeDrivers() const {
    return fmt::format(
        "{} tried, {} kept ({} with invented objects), {} dropped",
        keptDrivers.size() + droppedDrivers.size(), keptDrivers.size(),
        std::ranges::count(keptDrivers, true, &KeptDriver::invents),
        droppedDrivers.size());
  }
};

} // namespace invivo
