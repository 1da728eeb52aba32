#pragma once

#include "tools/engine/client.h"
#include "tools/engine/jobs/jobs.h"
#include "tools/engine/reports/reports.h"

namespace invivo::engine {

/// Carries out one of the operations of the C interface.
Result<Json> perform(const std::string &name, const Json &options,
                     Client &client);

// The values of events and results. Their keys are the C interface, so a new
// one may be added but none may change.

/// `folder` is what its input's path is relative to.
Json answerOf(const SavedFinding &finding, const Path &folder = {});
Json answerOf(const CaptureResult &result, const Path &image);
Json answerOf(const ImageDescription &image);
Json answerOf(const Ranking &ranking);
Json answerOf(const std::vector<ReplayResult> &results);
Json answerOf(const Regression &regression);
Json answerOf(const ReportFiles &reports);
Json answerOf(const std::vector<ExportedTarget> &targets);
/// `code` is what the inputs are to be replayed on.
Json answerOf(const FolderResults &results, const Paths &code);

} // namespace invivo::engine
