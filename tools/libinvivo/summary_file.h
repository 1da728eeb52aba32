// Reads the summary.json of an output folder, from this release or an earlier
// one.
#pragma once

#include "tools/libinvivo/summary.h"

namespace invivo {

inline constexpr std::uint64_t largestSummary = 64 * megabyte;

/// Its findings come without their reports and inputs.
Result<Summary> readSummary(const Path &folder);

/// It is from a later invivo, and so not to be replaced.
bool hasNewerSummary(const Path &folder);

} // namespace invivo
