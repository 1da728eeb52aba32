// Binds the names of newer code to one captured process.
#pragma once

#include "tools/engine/new_code/hazards.h"

namespace invivo::new_code {

/// Only of use if it adds no refusal.
Result<CodePatch> rebind(BuildComparison &comparison,
                         const CapturedState &state, Objections &objections);

} // namespace invivo::new_code
