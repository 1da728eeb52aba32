// An output folder's summary.json and schedule.json.
#pragma once

#include "tools/model/stored_schedule.h"
#include "tools/model/summary.h"
#include "typesys/support/json.h"

namespace invivo {

inline constexpr std::uint64_t largestSummary = 64 * megabyte;

std::string summaryText(const Summary &summary);
/// Its findings come without their crashes and inputs.
Result<Summary> readSummary(const Path &folder);
/// It is from a later invivo, and so must not be replaced.
bool hasNewerSummary(const Path &folder);
/// The keys of a finding that all JSON results share with the summary.
Json findingKeys(const SavedFinding &finding);

/// An empty one if the folder has none.
Result<StoredSchedule> readSchedule(const Path &folder);
Result<> writeSchedule(const Path &folder, const StoredSchedule &schedule);
/// Whether `text` is known not to be what the file was compiled from.
bool isOtherSource(const StoredSchedule &schedule, const std::string &file,
                   std::string_view text);

} // namespace invivo
