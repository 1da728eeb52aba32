// The optimiser takes a path on which a divisor is zero for one that is never
// taken, and newer versions delete it. So that path gets a division which it
// cannot see through.
#include "jit/passes/passes.h"

#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {

void keepDivisions(llvm::Module &module) {
  using namespace llvm;
  std::vector<Instruction *> divisions;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() &&
          !isa<Constant>(instruction.getOperand(1)))
        divisions.push_back(&instruction);
  for (Instruction *division : divisions) {
    IRBuilder<> builder(division);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        builder.CreateIsNull(division->getOperand(1)), division, true,
        unlikelyWeights(module.getContext())));
    CallInst *fault = builder.CreateCall(
        InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                       "xorl %eax, %eax; divl %eax",
                       "~{eax},~{edx},~{flags},~{memory}", true));
    fault->setDoesNotThrow();
    fault->addFnAttr(Attribute::NoMerge);
  }
}

} // namespace invivo
