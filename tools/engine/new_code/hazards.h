// Changes to functions and types that make a captured state unfit for the new
// code. variables.h has those to variables.
#pragma once

#include "tools/engine/new_code/captured_state.h"

namespace invivo::new_code {

/// "capture again" is appended to each message. One that offers another remedy
/// ends in ", or".
struct Objections {
  Names refusals;
  Names warnings;
};

void checkFunctions(const BuildComparison &comparison,
                    const CapturedState &state, Objections &objections);

Result<> checkRecords(BuildComparison &comparison, const CapturedState &state,
                      Objections &objections);

} // namespace invivo::new_code
