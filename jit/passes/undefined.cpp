// The undefined behaviour that is still to be seen in IR. Clang marks signed
// arithmetic with nsw, but not a signed shift, so only a shift's count is
// checked.
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {
namespace {

using namespace llvm;

void reportIf(Value *isUndefined, BinaryOperator &operation, char symbol) {
  IRBuilder<> builder(SplitBlockAndInsertIfThen(
      isUndefined, &operation, false, unlikelyWeights(operation.getContext())));
  Type *word = builder.getInt64Ty();
  CallInst *call = builder.CreateCall(
      operation.getModule()->getOrInsertFunction(
          imports::undefined, builder.getVoidTy(), word, word, word, word),
      {builder.getInt64(symbol),
       builder.getInt64(operation.getType()->getIntegerBitWidth()),
       builder.CreateSExt(operation.getOperand(0), word),
       builder.CreateSExt(operation.getOperand(1), word)});
  call->setDoesNotThrow();
  call->setOnlyAccessesInaccessibleMemory();
  // Its return address stands for the place.
  call->addFnAttr(Attribute::NoMerge);
}

void checkOverflow(BinaryOperator &operation, Intrinsic::ID checked,
                   char symbol) {
  if (!operation.hasNoSignedWrap())
    return;
  operation.dropPoisonGeneratingFlags();
  IRBuilder<> builder(&operation);
  reportIf(builder.CreateExtractValue(
               builder.CreateBinaryIntrinsic(checked, operation.getOperand(0),
                                             operation.getOperand(1)),
               1),
           operation, symbol);
}

void checkShift(BinaryOperator &operation) {
  const unsigned bits = operation.getType()->getIntegerBitWidth();
  Value *count = operation.getOperand(1);
  Constant *limit = ConstantInt::get(count->getType(), bits);
  IRBuilder<> builder(&operation);
  Value *isTooLarge = builder.CreateICmpUGE(count, limit);
  if (isTooLarge == builder.getFalse())
    return;
  Value *wrapped = builder.CreateURem(count, limit);
  reportIf(isTooLarge, operation, '<');
  operation.setOperand(1, wrapped);
}

} // namespace

void checkUndefined(Module &module) {
  std::vector<BinaryOperator *> operations;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *operation = dyn_cast<BinaryOperator>(&instruction);
          operation && operation->getType()->isIntegerTy() &&
          operation->getType()->getIntegerBitWidth() <= 64)
        operations.push_back(operation);
  for (BinaryOperator *operation : operations)
    if (operation->isShift())
      checkShift(*operation);
    else if (operation->getOpcode() == Instruction::Add)
      checkOverflow(*operation, Intrinsic::sadd_with_overflow, '+');
    else if (operation->getOpcode() == Instruction::Sub)
      checkOverflow(*operation, Intrinsic::ssub_with_overflow, '-');
    else if (operation->getOpcode() == Instruction::Mul)
      checkOverflow(*operation, Intrinsic::smul_with_overflow, '*');
}

} // namespace invivo
