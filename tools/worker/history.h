// The public calls that the host really makes, in a form that drivers can make
// again.
#pragma once

#include "tools/session/session.h"
#include "typesys/synthesis/protocol.h"

namespace invivo::worker {

/// Runs a process from its start. Each call gets the newest object of its type.
/// The session's drivers are widened to the values that the host passes.
///
/// With `followsObjects`, it also tells which objects each call had, and leaves
/// out the calls from callbacks. An exception may then end the run early.
synthesis::History recordHistory(Session &session, bool followsObjects);

} // namespace invivo::worker
