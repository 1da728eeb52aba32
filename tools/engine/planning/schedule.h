// Chooses which snapshot gets the next time slice, and how long that is.
//
// Each snapshot first gets one short slice, to explore it. After that, most of
// the work goes to those that have recently reached new lines, and the rest
// goes by rank. The schedule reads no clock and no file, so a number of runs
// and a seed settle a campaign.
//
// Work is in units of a second, or of `runsPerUnit` executions where runs are
// the budget.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "tools/model/stored_schedule.h"
#include "tools/model/summary.h"

namespace invivo::campaign {

inline constexpr double runsPerUnit = 2000;
/// However small the budget, this many points get a slice, and if there are no
/// more, this many of their snapshots.
inline constexpr std::size_t fewPoints = 8;
inline constexpr std::size_t fewSnapshots = 24;

/// How near a snapshot comes to the diff's code. With no diff, all reach it.
enum class Nearness : std::uint8_t { Reaches, MayReach, Far };

class Schedule {
public:
  struct Entry : SnapshotStats {
    /// Entries come by point, the best ranked first.
    std::size_t point = 0;
    /// Its point's weight, relative to the other points.
    double weight = 1;
    Nearness nearness = Nearness::Reaches;
    bool isUsable = true;
    unsigned running = 0;
    double spent = 0;
    /// What its last slice took before the first mutation, and around it.
    double overhead = 0;
    double countingOverhead = 0;
    /// As in Outcome, of its only slice.
    bool wasTooSlow = false;
    /// It is soon tried out.
    bool isMinor = false;
    /// It is explored even if the campaign has to wait for its preparation.
    bool isPromised = false;
  };

  struct Slice {
    std::size_t entry = 0;
    double work = 0;
    bool isExploring = false;
  };

  struct Outcome {
    double work = 0;
    double overhead = 0;
    /// Quick code has made too few executions to tell what there is to gain.
    bool wasTooSlow = false;
  };

  /// What has come of one or more finished slices.
  struct Yield {
    /// They include the entry's first.
    bool isFirst = false;
    double work = 0;
    /// What it took to find that out.
    double overhead = 0;
    /// In lines that no snapshot had reached.
    double gain = 0;
    /// The last got through its starting inputs.
    bool hasMutated = true;
  };

  using EntryTest = std::function<bool(std::size_t)>;
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  Schedule() = default;
  /// `budget` is of all workers together, and may be unlimited.
  Schedule(std::vector<Entry> entries, double budget, bool countsRuns);

  /// Nothing if no entry is usable and ready, or if what is `left` of the
  /// budget is needed for others that are not ready yet.
  std::optional<Slice> choose(const EntryTest &isReady,
                              double left = unlimited) const;
  void begin(const Slice &slice);
  void finish(const Slice &slice, const Outcome &outcome);
  void reward(std::size_t index, const Yield &yield);

  /// Of the entries that will soon get a slice, the first that needs work
  /// before it is ready.
  std::optional<std::size_t> firstNeeding(const EntryTest &needsWork,
                                          const EntryTest &isReady,
                                          double left) const;

  /// How many snapshots the budget was divided among at the start.
  std::size_t width() const { return explored; }

  std::vector<Entry> entries;

private:
  std::vector<double> shares() const;
  bool isFocused() const;
  void focus(std::vector<double> &shares) const;
  void charge(std::size_t entry, double work);
  double lengthFor(const Entry &entry) const;
  bool awaitsExploration(const Entry &entry) const;
  double explorationOf(const Entry &entry) const;
  struct Claim {
    std::size_t entry = 0;
    double work = 0;
  };
  std::optional<Claim> mostOwed(const EntryTest &isReady) const;
  std::vector<std::size_t> nextExplorations(double left) const;
  double promisedWork() const;

  /// The nearest first. Among those, one snapshot of each point, then a second
  /// of each, and so on.
  std::vector<std::size_t> order;
  double budget = 0;
  bool countsRuns = false;
  std::size_t explored = 0;
  std::size_t explorationsLeft = 0;
  double explorationWork = 0;
};

/// Whether a snapshot is that shard's. Every shard works this out alone, from
/// the same ranking. `point` and `snapshot` count from 0, among so many.
bool isInShare(const Shard &shard, std::uint64_t point, std::uint64_t points,
               std::uint64_t snapshot, std::uint64_t snapshots);

} // namespace invivo::campaign
