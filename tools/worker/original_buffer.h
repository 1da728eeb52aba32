// A fuzzed buffer is a new block, where a real run has the host's own. This
// tells the faults that come of that from those that do not.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// After an execution of the input. May set the finding's doubt. Returns what
/// the report should say of the host's buffer, if anything.
std::string tryOriginalBuffers(Session &session, const std::string &input,
                               Finding &finding);

} // namespace invivo::worker
