// Every JSON document that invivo writes or reads. Scripts depend on these
// keys.
#pragma once

#include "tools/libinvivo/inspect.h"
#include "tools/libinvivo/replay.h"
#include "tools/libinvivo/summary.h"

namespace invivo {

std::string toJson(const Plan &plan);
std::string toJson(const Summary &summary);
std::string toJson(const ImageDescription &image);
std::string toJson(const std::vector<ReplayResult> &results);

Result<Plan> readPlan(const Path &path);

} // namespace invivo
