// The three things that a worker can be asked to do.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// Sends the last reply and ends the process.
[[noreturn]] void finish(const Reply &reply);

[[noreturn]] void fuzz(Session &session, Status &status);
Reply replay(Session &session);
Reply measureLines(Session &session, Status &status);

} // namespace invivo::worker
