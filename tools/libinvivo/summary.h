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

/// A warning for each that is not among the IDs.
inline std::vector<std::string>
findIdleAcceptances(const Acceptances &accepted,
                    const std::set<std::string> &ids) {
  std::vector<std::string> warnings;
  for (const auto &[id, reason] : accepted)
    if (!ids.contains(id))
      warnings.push_back(fmt::format("warning: the accepted ID '{}' matches no "
                                     "finding; correct it, or remove "
                                     "its [[accept]] if that bug is fixed",
                                     id));
  return warnings;
}

/// Where data entered the library, or could, and nothing was mutated.
struct Omission {
  std::string function;
  std::string reason;
  std::string remedy;
  /// Unreached, and behind it.
  std::uint64_t lines = 0;

  /// Largest first.
  static void sort(std::vector<Omission> &omissions) {
    std::ranges::sort(omissions,
                      [](const Omission &one, const Omission &other) {
                        return std::tie(other.lines, one.function) <
                               std::tie(one.lines, other.function);
                      });
  }
};

struct PointsRefusal : worker::RefusedCall {
  std::string point;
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
  std::vector<Omission> notFuzzed;
  /// A sentence for each process that died or failed under the capture.
  std::vector<std::string> hostFailures;
  /// The commonest first.
  std::vector<PointsRefusal> refusals;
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

  /// Adds its executions to those of the same call, path and point.
  void addRefusal(const PointsRefusal &added) {
    constexpr std::size_t mostListed = 64;
    const auto keyOf = [](const PointsRefusal &one) {
      return std::tie(one.name, one.path, one.point);
    };
    if (const auto same = std::ranges::find(refusals, keyOf(added), keyOf);
        same != refusals.end())
      same->executions += added.executions;
    else
      refusals.push_back(added);
    std::ranges::sort(refusals, [&](const auto &one, const auto &other) {
      return std::pair(other.executions, keyOf(one)) <
             std::pair(one.executions, keyOf(other));
    });
    refusals.resize(std::min(refusals.size(), mostListed));
  }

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
