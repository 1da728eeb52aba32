// The step of fuzzing, for invivo-jit-fuzz and invivo run.
#pragma once

#include "tools/commands/options.h"

namespace invivo::console {

struct FuzzOptions : api::Excluding<api::CampaignOptions> {
  bool wantsJson = false;
};

/// All but the images, the code, the points, the configuration and the output.
void addCampaignOptions(CLI::App &app, api::CampaignOptions &options);
/// Those, with -o and --json.
void addFuzzOptions(CLI::App &app, FuzzOptions &options);

/// Shows the progress and the result, and returns the exit status.
int fuzz(const FuzzOptions &options);

} // namespace invivo::console
