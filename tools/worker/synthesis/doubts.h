// Whether a fault of synthesized calls may be the caller's. No contract is
// known, so it is a finding only if any reasonable one would allow those calls.
// The sequence should be reduced, or what has no part in the fault counts too.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// Both are for the last execution, and empty if there is none. This one only
/// looks at its calls.
std::string doubtFromCalls(const Session &session, const Finding &finding);
/// This one makes further executions too.
std::string doubtFromSequence(Session &session, const Finding &finding);

/// Whether the sequence has the model's fault.
bool recursIn(Session &session, const synthesis::Sequence &sequence,
              const Finding &model);

} // namespace invivo::worker
