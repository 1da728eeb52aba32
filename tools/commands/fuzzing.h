// The step of fuzzing, for invivo-jit-fuzz and invivo run.
#pragma once

#include "tools/commands/console.h"
#include "tools/libinvivo/campaign.h"

namespace invivo::console {

struct FuzzOptions : CampaignOptions {
  bool wantsJson = false;
};

/// All but the images, the points and the configuration.
void addFuzzOptions(CLI::App &app, FuzzOptions &options);

/// Shows the progress and the result, and returns the exit status.
int fuzzImages(const FuzzOptions &options,
               const OutputFolder *output = nullptr);

} // namespace invivo::console
