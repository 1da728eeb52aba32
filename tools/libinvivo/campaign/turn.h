// One worker's stretch of fuzzing on one snapshot.
#pragma once

#include "tools/libinvivo/campaign/state.h"

namespace invivo::campaign {

/// Of the campaign's, those that no turn has made or been given.
std::uint64_t runsLeft(const State &state);

/// Prepares the snapshot if need be, fuzzes it and counts its new lines.
Result<Schedule::Outcome> takeTurn(Lane &lane, const Schedule::Turn &turn);

} // namespace invivo::campaign
