// The things that a worker can be asked to do.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

void send(const Reply &reply);
/// Sends the last reply and ends the process.
[[noreturn]] void finish(const Reply &reply);

/// Its reply has a finding if going on shows an error of the real run.
Reply survey(Session &session);
/// Its reply names the first guess that trivial changes refute, if any.
Reply probe(Session &session);
Reply tryDrivers(Session &session, Status &status);
[[noreturn]] void fuzz(Session &session, Status &status);
Reply replay(Session &session);
/// Runs inputs until one has a fault.
Reply screen(Session &session);
/// Sorts inputs into those that add coverage, and those that do not.
Reply sift(Session &session);
/// Its reply has what a target needs, unless the snapshot is unsuitable.
Reply prepareExport(Session &session);
/// Its reply has no inputs if the finding is best left as it is.
Reply minimise(Session &session, Status &status);
/// Only returns if there is no fault.
Reply debug(Session &session);
Reply measureLines(Session &session, Status &status);
Reply findBranches(Session &session);

} // namespace invivo::worker
