// Guesses which of the changed files' functions an execution can enter, so that
// a replay need not wait for the others. A wrong guess only costs time.
#pragma once

#include "tools/engine/new_code/captured_state.h"

namespace invivo::new_code {

void markUnreached(const BuildComparison &comparison,
                   const CapturedState &state, CodePatch &patch);

} // namespace invivo::new_code
