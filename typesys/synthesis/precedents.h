// What a real call shows to be allowed. The judge does not doubt a synthesized
// call for what a host has done too.
#pragma once

#include "typesys/synthesis/history.h"

namespace invivo::synthesis {

/// Of one call.
struct Circumstances {
  /// Which functions gave its objects, and which of these came of each other.
  Precedent pairing = 0;
  /// The call before it on its first object, and how the last one to fail on
  /// that has failed.
  Precedent order = 0;
};

/// One for each call.
std::vector<Circumstances> circumstancesIn(const Drivers &drivers,
                                           const History &history);

/// A number for that argument; or with 0, a null pointer.
Precedent precedentOfValue(std::size_t position, std::uint64_t word);

/// By the keys of the functions.
using PrecedentTable = std::map<std::uint32_t, std::set<Precedent>>;
PrecedentTable findPrecedents(const Drivers &drivers, const History &history);

} // namespace invivo::synthesis
