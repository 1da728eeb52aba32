// Faults that may come of what inference assumed, and not of a bug.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// Of the last execution, and quick. Empty where there is no such doubt.
std::string doubtFromPlan(const Session &session, const Finding &finding);

/// The doubts that take further executions.
std::string doubtFromGuess(Session &session, const std::string &input,
                           const Finding &finding);

} // namespace invivo::worker
