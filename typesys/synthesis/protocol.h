// How real programs use a library, in the terms of its drivers.
#pragma once

#include "typesys/synthesis/sequence.h"

#include <map>

namespace invivo::synthesis {

/// A call that a host has made. Objects are numbered in the order of their
/// first sight.
struct HostCall {
  Call call;
  /// For each argument, the object that it was or that was made of it; or
  /// `none`.
  std::vector<std::uint32_t> objects;
  std::uint32_t result = none;
};
using History = std::vector<HostCall>;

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

  void noteLastCalls(const Drivers &drivers, const History &history);
  void add(const Protocol &other);
  /// Gives the drivers the hosts' values and order, and widens them to those.
  void teach(Drivers &drivers) const;
};

} // namespace invivo::synthesis
