// Puts a snapshot's threads in the virtual system.
#pragma once

#include "capture/image/image.h"

namespace invivo::sandbox {

/// Once its memory is loaded. Both outlive the sandbox.
void bootThreads(const Snapshot &snapshot, const Surroundings &saved);

} // namespace invivo::sandbox
