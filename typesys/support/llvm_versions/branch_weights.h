#pragma once

#include <llvm/IR/MDBuilder.h>

namespace invivo {

/// For a branch that is hardly ever taken. LLVM 18 has no name for these.
inline llvm::MDNode *unlikelyWeights(llvm::LLVMContext &context) {
  return llvm::MDBuilder(context).createBranchWeights(1, (1U << 20) - 1);
}

} // namespace invivo
