// Maps debug info's parameters to IR arguments, and those to machine locations.
#pragma once

#include "typesys/bitcode/debug_types.h"
#include "typesys/support/result.h"
#include "typesys/types/signature.h"

namespace llvm {
class Argument;
class Function;
} // namespace llvm

namespace invivo {

struct DeclaredParameter {
  /// Without its type and uses.
  Parameter parameter;
  const llvm::DIType *type = nullptr;
  /// The first of its parts, or null.
  llvm::Argument *argument = nullptr;
};

/// For a function as clang emitted it, before any pass.
Result<std::vector<DeclaredParameter>> findParameters(llvm::Function &function);

} // namespace invivo
