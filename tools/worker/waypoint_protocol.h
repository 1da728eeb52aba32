// The part of protocol.h that is about waypoints.
#pragma once

#include "tools/worker/line_sets.h"

#include <vector>

namespace invivo::worker {

struct DomainChoice {
  std::string name;
  /// The absolute path of a user's hooks, or empty.
  std::string library;
  std::string libraryHash;
};

struct WaypointChoice {
  /// By name, so that the same code serves however they were listed.
  std::vector<DomainChoice> domains;
  Lines changed;
  /// The point's own, from the configuration.
  std::vector<std::string> validRules;
};

/// A domain's best value.
struct Record {
  std::uint64_t value = 0;
  std::uint64_t captured = 0;
  /// Higher is better, whatever the domain.
  std::uint64_t rank = 0;
  std::string unit;
  /// The name of a waypoint; empty, like the rest, if there is none.
  std::string input;
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};

/// The waypoints that a turn holds now.
struct WaypointReport {
  struct Domain {
    std::set<std::string> names;
    Record best;
  };
  std::map<std::string, Domain> domains;
  /// Of those that were in no earlier report. The last has all, as another turn
  /// may have dropped one meanwhile.
  std::vector<std::string> inputs;
  /// All starting inputs have run, so any other waypoint is superseded.
  bool isComplete = false;
};

} // namespace invivo::worker
