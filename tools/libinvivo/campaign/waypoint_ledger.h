// Which of a point's inputs are waypoints, and for whom. Its snapshots, domains
// and jobs share one corpus, so an input only leaves once none has a use for
// it.
#pragma once

#include "tools/libinvivo/campaign/corpus.h"
#include "tools/worker/waypoint_protocol.h"

namespace invivo::campaign {

struct WaypointLedger {
  struct Domain {
    /// Stands for what gives its values their meaning, beside the code.
    std::string basis;
    worker::Record best;
    /// By the snapshot's key.
    std::map<std::string, Names> held;
  };
  /// By domain, those that one turn started from or has reported.
  using Seen = std::map<std::string, Names>;

  bool isHeld(const std::string &name) const;
  Seen heldBy(const std::string &snapshot) const;

  /// Stores the report's inputs, and removes those of `seen` that it
  /// supersedes. Returns how many are new.
  Result<std::size_t> apply(const worker::WaypointReport &report,
                            const std::string &snapshot, Seen &seen,
                            Corpus &corpus);

  /// For an input that coverage no longer needs.
  void release(const std::string &name, Corpus &corpus);

  std::map<std::string, Domain> domains;
  /// The inputs that are in the corpus for no other reason.
  Names onlyWaypoints;
};

} // namespace invivo::campaign
