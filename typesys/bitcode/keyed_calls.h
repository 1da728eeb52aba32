// What the callers of a function with variable arguments pass for each key.
#pragma once

#include "typesys/types/profile.h"

namespace llvm {
class Function;
} // namespace llvm

namespace invivo {

/// Those in the bodies that have been read.
std::vector<KeyedCall> findKeyedCalls(const llvm::Function &callee);

} // namespace invivo
