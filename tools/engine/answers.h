// From the work's own results to the API's.
#pragma once

#include "capture/collector/collector.h"
#include "tools/libinvivo/json.h"
#include "tools/libinvivo/reports/results.h"

#include <invivo/results.h>

namespace invivo::engine {

/// `folder` is what its input's path is relative to.
api::Finding present(const SavedFinding &finding, const Path &folder = {});
api::Capture present(const CaptureResult &result, const Path &image);
api::Image present(const ImageDescription &image);
api::Ranking present(const Ranking &ranking);
api::Replays present(const std::vector<ReplayResult> &results);
api::Reports present(const Reports &reports);
api::Export present(const std::vector<ExportedTarget> &targets);
/// `code` is what the inputs are to be replayed on.
api::Results present(const reports::Results &results, const Path &folder,
                     const std::vector<Path> &code);
api::Check present(const Regression &regression, const std::vector<Path> &code);

} // namespace invivo::engine
