// The life of a boundsMarker after the passes that put it in.
#include "jit/passes/hook_calls.h"
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {

using namespace llvm;

bool dropProvenBounds(Function &function) {
  bool hasDropped = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isCallOf(&instruction, boundsMarker) &&
        instruction.getOperand(0) ==
            ConstantInt::getFalse(function.getContext())) {
      instruction.eraseFromParent();
      hasDropped = true;
    }
  return hasDropped;
}

void lowerBounds(Module &module) {
  for (CallInst *marker : callsOf(module, boundsMarker)) {
    IRBuilder<> builder(
        SplitBlockAndInsertIfThen(marker->getArgOperand(0), marker, false,
                                  unlikelyWeights(module.getContext())));
    callHook(builder, imports::outOfBounds, builder.getVoidTy(),
             SmallVector<Value *>(drop_begin(marker->args())));
    marker->eraseFromParent();
  }
}

} // namespace invivo
