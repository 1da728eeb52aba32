// Keeps what earlier campaigns on a folder have found.
#pragma once

#include "tools/libinvivo/campaign/state.h"

namespace invivo::campaign {

/// Into State::earlier, once the points are chosen.
Result<> loadEarlierFindings(State &state);

/// Before a capture replaces the folder's image.ivi: gives that a second name
/// if findings were made on it, and returns its ID.
Result<std::optional<std::string>>
keepImageOfFindings(const OutputFolder &output);
/// Afterwards. It stays if the new image lacks one of their points.
Result<> dropImageUnlessNeeded(const OutputFolder &output,
                               const std::string &id);

} // namespace invivo::campaign
