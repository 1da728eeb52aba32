// Decides which arguments to fuzz. A wrong guess becomes a false report and a
// missed one only costs coverage, so in doubt an argument keeps its value.
#pragma once

#include "typesys/constraints/rules.h"
#include "typesys/inference/ranking.h"
#include "typesys/types/captured_call.h"
#include "typesys/types/signature.h"

namespace invivo {

/// What the calls, all of one function, agree on. With none, what its code and
/// its declaration suggest.
Rules inferRules(const Signature &signature, const Calls &calls);

/// False where no call could give it anything to fuzz.
bool mayTakeData(const Signature &signature);

/// The merits that follow from a function's name, without scopes, and from its
/// inferred rules.
Merits meritsOf(std::string_view name, const Rules &rules);

} // namespace invivo
