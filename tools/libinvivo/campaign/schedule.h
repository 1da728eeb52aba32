// Which snapshot gets the next turn, and how long that is. It reads no clock
// and no file, so that a number of runs and a seed settle a campaign.
//
// Work is in units of a second, or of `runsPerUnit` executions where runs are
// the budget.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace invivo::campaign {

inline constexpr double runsPerUnit = 2000;
/// However small the budget, this many points get a turn, and if there are no
/// more, this many of their snapshots.
inline constexpr std::size_t fewPoints = 8;
inline constexpr std::size_t fewSnapshots = 24;

/// What a resumed campaign knows of a snapshot.
struct Standing {
  std::uint64_t turns = 0;
  /// Recent gain for each unit of work.
  double rate = 0;
  /// The work that it is owed.
  double credit = 0;
};

/// To the changed code. With no diff, all reach it.
enum class Nearness : std::uint8_t { Reaches, MayReach, Far };

class Schedule {
public:
  struct Entry : Standing {
    /// Entries come by point, the best ranked first.
    std::size_t point = 0;
    /// Of its point, against the others'.
    double weight = 1;
    Nearness nearness = Nearness::Reaches;
    bool isUsable = true;
    unsigned running = 0;
    double spent = 0;
    /// What its last turn took before the first mutation, and around it.
    double overhead = 0;
  };

  struct Turn {
    std::size_t entry = 0;
    double work = 0;
    bool isScreening = false;
  };

  struct Outcome {
    double work = 0;
    double overhead = 0;
    /// In lines that no snapshot had reached.
    double gain = 0;
    /// It got through its starting inputs.
    bool hasMutated = true;
  };

  Schedule() = default;
  /// `budget` is of all workers together, and may be infinite.
  Schedule(std::vector<Entry> entries, double budget, bool countsRuns);

  /// Nothing if no entry is usable and ready.
  std::optional<Turn> next(const std::function<bool(std::size_t)> &isReady);
  void finish(const Turn &turn, const Outcome &outcome);

  /// How many snapshots the budget was divided among at the start.
  std::size_t width() const { return screened; }

  std::vector<Entry> entries;

private:
  std::vector<double> shares() const;
  bool isFocused() const;
  void focus(std::vector<double> &shares) const;
  void charge(std::size_t entry, double work);
  double lengthFor(const Entry &entry) const;

  /// The nearest first. Among those, one snapshot of each point, then a second
  /// of each, and so on.
  std::vector<std::size_t> order;
  double budget = 0;
  bool countsRuns = false;
  std::size_t screened = 0;
  std::size_t screeningsLeft = 0;
  double screeningWork = 0;
};

} // namespace invivo::campaign
