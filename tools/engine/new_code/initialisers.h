// Which of the code that runs when a newer build is loaded has yet to run.
#pragma once

#include "tools/engine/new_code/hazards.h"

namespace invivo::new_code {

/// After the patch's variables have been placed.
void chooseInitialisers(const BuildComparison &comparison, CodePatch &patch,
                        Objections &objections);

} // namespace invivo::new_code
