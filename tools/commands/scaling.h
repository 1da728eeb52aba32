// invivo merge and invivo export.
#pragma once

#include "tools/commands/options.h"

namespace invivo::console {

/// Without --json.
void addMergeOptions(CLI::App &app, api::MergeOptions &options);
void addExportOptions(CLI::App &app,
                      api::Excluding<api::ExportOptions> &options);

/// Returns the exit status.
int merge(const api::MergeOptions &options, bool wantsJson);

} // namespace invivo::console
