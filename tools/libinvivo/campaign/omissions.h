// What a campaign has not fuzzed.
#pragma once

#include "tools/libinvivo/campaign/state.h"

namespace invivo::campaign {

/// The linkage names of the functions that may turn out to be omissions.
std::set<std::string> possibleOmissions(const State &state);
std::vector<Omission> findOmissions(const State &state);

/// An error if a point that the user has named got no executions.
Result<> checkNamedPoints(const State &state);

/// For a capture that has found no point. A summary that is there stays.
void summarizeLackOfPoints(const OutputFolder &output,
                           const std::vector<Entrance> &entrances);

} // namespace invivo::campaign
