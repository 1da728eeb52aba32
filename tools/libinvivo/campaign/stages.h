// The stages of a campaign.
#pragma once

#include "tools/libinvivo/campaign/state.h"

namespace invivo::campaign {

/// Chooses the points, opens the output folder, and settles how far each
/// snapshot goes and which guesses hold. Bad input is refused before anything
/// is written.
Result<> prepareJobs(State &state);

/// Shares out the budget until it is spent.
Result<> takeTurns(State &state);

/// Runs a worker's finding again and saves it. The report comes from a fresh
/// process, as that of `invivo replay` does.
Result<> confirm(State &state, const Target &target,
                 const worker::Finding &found);

/// Fills in the summary's lines.
Result<> measureLines(State &state);

} // namespace invivo::campaign
