// How real programs use a library, in the terms of its drivers.
#pragma once

#include "typesys/synthesis/precedents.h"

namespace invivo::synthesis {

/// Positions in a history, in order: calls that share objects, with those that
/// gave these.
using Episode = std::vector<std::size_t>;

/// A few that show each way in which one call follows another. Each fits in a
/// sequence.
std::vector<Episode> findEpisodes(const Drivers &drivers,
                                  const History &history);

struct Protocol {
  /// Inputs that make the hosts' calls again.
  std::vector<std::string> sequences;
  /// By key: no host has used the function's first object after it.
  std::map<std::uint32_t, bool> isAlwaysLast;
  PrecedentTable precedents;

  void noteLastCalls(const Drivers &drivers, const History &history);
  void add(const Protocol &other);
  /// Gives the drivers the hosts' values and order, and widens them to those.
  void teach(Drivers &drivers) const;
};

} // namespace invivo::synthesis
