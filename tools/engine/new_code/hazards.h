// What can make a captured state unfit for newer code, beside its variables.
#pragma once

#include "tools/engine/new_code/captured_state.h"

namespace invivo::new_code {

/// Each goes on with "capture again", and ends in ", or" if it has another
/// remedy.
struct Objections {
  Names refusals;
  Names warnings;
};

void checkFunctions(const BuildComparison &comparison,
                    const CapturedState &state, Objections &objections);

Result<> checkRecords(BuildComparison &comparison, const CapturedState &state,
                      Objections &objections);

} // namespace invivo::new_code
