// The results of the commands as JSON. Scripts depend on these keys.
#pragma once

#include "tools/libinvivo/export.h"
#include "tools/libinvivo/inspect.h"
#include "tools/libinvivo/points.h"
#include "tools/libinvivo/regression.h"
#include "tools/libinvivo/reports.h"
#include "tools/libinvivo/summary.h"

namespace invivo {

std::string toJson(const Ranking &ranking);
std::string toJson(const Summary &summary);
std::string toJson(const ImageDescription &image);
std::string toJson(const std::vector<ReplayResult> &results);
std::string toJson(const Reports &reports);
std::string toJson(const std::vector<ExportedTarget> &targets);
std::string toJson(const Regression &regression);

} // namespace invivo
