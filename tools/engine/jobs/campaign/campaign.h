// Fuzzes the snapshots of some images in time slices: a short one for each at
// first, and then mostly for those that reach new lines.
#pragma once

#include "tools/engine/planning/job_options.h"
#include "tools/engine/store/output_folder.h"

namespace invivo {

/// Checks the options that need no image, so that a mistake shows before the
/// capture.
Result<> checkCampaign(const JobOptions &options);

/// What a capture that has just made the image passes on.
struct AfterCapture {
  OutputFolder output;
  /// A sentence for each process that failed.
  Texts hostFailures;
};

/// An error if nothing was found, and either nothing was executed or a point
/// that the user named was not.
Result<Summary> runCampaign(const JobOptions &options,
                            const AfterCapture *captured = nullptr);

} // namespace invivo
