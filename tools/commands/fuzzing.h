// The step of fuzzing, for invivo-jit-fuzz and invivo run.
#pragma once

#include "tools/commands/console.h"
#include "tools/libinvivo/campaign.h"

namespace invivo::console {

struct FuzzOptions : CampaignOptions {
  bool wantsJson = false;
};

/// All but the image, the points and the configuration.
void addFuzzOptions(CLI::App &app, FuzzOptions &options);

/// Shows the progress and the result, and returns the exit status.
int fuzzImage(const FuzzOptions &options);

} // namespace invivo::console
