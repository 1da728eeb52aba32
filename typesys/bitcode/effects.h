// Follows a parameter through a function and its callees, for its Effects.
#pragma once

#include "typesys/bitcode/uses.h"
#include "typesys/profile.h"

namespace invivo {

Effects findEffects(llvm::Argument &parameter, BodyFinder bodyOf);

} // namespace invivo
