// Binds the names of newer code to one captured process.
#pragma once

#include "tools/engine/new_code/hazards.h"

namespace invivo::new_code {

/// The patch must not be used if `objections` has gained a refusal.
Result<CodePatch> rebind(BuildComparison &comparison,
                         const CapturedState &state, Objections &objections);

} // namespace invivo::new_code
