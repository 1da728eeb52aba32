// Follows a parameter through a function and its callees, for its Effects,
// and finds how the function reports success.
#pragma once

#include "typesys/bitcode/uses.h"
#include "typesys/types/profile.h"

namespace invivo {

Effects findEffects(llvm::Argument &parameter, BodyFinder bodyOf);

/// Profile::success.
std::optional<std::int64_t> findSuccess(llvm::Function &function);

} // namespace invivo
