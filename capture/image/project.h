// What a capture has learned of the code as a whole.
#pragma once

#include "typesys/types/entrance.h"

#include <set>
#include <vector>

namespace invivo {

/// Globs for source files and functions that are not the library's.
using Exclusions = std::vector<std::string>;

struct Project {
  /// The tops of the checkouts that the source files are in.
  std::set<std::string> checkouts;
  /// Of the captured command.
  std::string workingFolder;
  /// The source files of bundled test frameworks.
  std::set<std::string> frameworks;
  Exclusions excluded;
  /// The library's functions that the host called, where data may enter that no
  /// snapshot has as an argument.
  std::vector<Entrance> entrances;
  /// The IDs of the processes that failed, and were meant to.
  std::set<int> deathTests;
  /// "NAME=value", as the processes had them before they could wipe any.
  std::set<std::string> environment;
};

} // namespace invivo
