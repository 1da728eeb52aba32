// The copies that a host has made of its environment's values, in memory and in
// files. Each value's are overwritten, unless that changes what executions do.
#pragma once

#include "capture/image/environment.h"
#include "tools/worker/session.h"

namespace invivo::worker {

/// Adds to the reply's `overwritten`, `overwrittenTexts` and `readVariables`.
/// Those that are already among the last are left alone.
void overwriteSecretCopies(Session &session,
                           const std::vector<EnvironmentEntry> &entries,
                           Reply &reply);

} // namespace invivo::worker
