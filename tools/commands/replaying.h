// invivo replay and invivo check.
#pragma once

#include "tools/commands/options.h"

namespace invivo::console {

struct ReplayOptions : api::Excluding<api::ReplayOptions> {
  bool wantsGdb = false;
};

/// After the image and --json.
void addReplayOptions(CLI::App &app, ReplayOptions &options);
void addCheckOptions(CLI::App &app, api::Excluding<api::CheckOptions> &options);

/// Both return the exit status.
int replay(const ReplayOptions &options, bool wantsJson);
int check(const api::Excluding<api::CheckOptions> &options, bool wantsJson);

} // namespace invivo::console
