// One point's folder of inputs, which several workers read while it changes.
#pragma once

#include "tools/model/stored_schedule.h"
#include "tools/protocol/worker_channel.h"
#include "typesys/support/files.h"

#include <set>

namespace invivo {

class Corpus {
public:
  Corpus() = default;
  /// Files are written at `staging` first, as libFuzzer would read a partial
  /// one.
  Corpus(Path folder, Path staging);

  const Path &path() const { return folder; }
  /// Relative to the folder.
  const Names &names() const { return present; }

  /// Returns whether it is new.
  Result<bool> add(std::string_view input);
  void remove(const std::string &name);
  /// Removes the inputs only if they are most of the corpus. A few cost little,
  /// and may matter under another plan.
  void prune(const Names &redundant);

  /// libFuzzer exits if a file disappears between listing and reading it. So
  /// removals wait until no worker is loading.
  void beginReading() { ++readers; }
  void endReading();

private:
  void sweep();

  Path folder;
  Path staging;
  Names present;
  Names doomed;
  unsigned readers = 0;
};

/// Stores a worker's waypoints, and removes those of `seen` that they
/// supersede. `seen` has those that the worker started from or has reported.
/// Returns how many are new.
Result<std::size_t> storeWaypoints(const worker::WaypointReport &report,
                                   const std::string &snapshot,
                                   WaypointLedger::ByDomain &seen,
                                   WaypointLedger &ledger, Corpus &corpus);

} // namespace invivo
