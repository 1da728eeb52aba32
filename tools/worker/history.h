// The public calls that the host really makes, in a form that drivers can make
// again.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

/// Runs a process from its start. Each call gets the newest object of its type.
/// The session's drivers are widened to the values that the host passes.
std::vector<synthesis::Call> recordHistory(Session &session);

} // namespace invivo::worker
