// Faults that may come of what inference assumed, and not of a bug.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// Both set the finding's doubt where there is one, and any repair. This one is
/// of the last execution, and quick.
void doubtFromPlan(const Session &session, Finding &finding);

/// These take further executions.
void doubtFromProbes(Session &session, const std::string &input,
                     Finding &finding);
void doubtFromOptions(Session &session, const std::string &input,
                      Finding &finding);

} // namespace invivo::worker
