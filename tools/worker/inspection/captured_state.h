// What those checks need to know of the state from before the capture.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

/// Turns them on, in a session whose code is all unoptimised.
void startInspecting(Session &session);

} // namespace invivo::worker
