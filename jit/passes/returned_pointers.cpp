// Tells the sandbox of the pointers that functions give to their callers, so
// that a block which the host was given is not taken for the library's leak.
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {
namespace {

using namespace llvm;

/// A null destination stands for the result.
void noteReturnedPointer(Instruction &before, Value *pointer,
                         Value *destination) {
  if (!pointer->getType()->isPointerTy() || isa<Constant>(pointer))
    return;
  Module &module = *before.getModule();
  IRBuilder<> builder(&before);
  Type *type = builder.getPtrTy();
  // It is 0 while no block is watched.
  Value *end = builder.CreateLoad(
      type, module.getOrInsertGlobal(imports::handedBlockEnd, type));
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateICmpULT(pointer, end), &before,
                                false, unlikelyWeights(module.getContext())));
  Value *slot =
      builder.CreateIntrinsic(Intrinsic::addressofreturnaddress, {type}, {});
  builder.CreateCall(module.getOrInsertFunction(imports::returnedPointer,
                                                builder.getVoidTy(), type, type,
                                                type),
                     {pointer, destination ? destination : slot, slot});
}

void noteResult(ReturnInst &exit) {
  Value *result = exit.getReturnValue();
  if (!result || exit.getParent()->getTerminatingMustTailCall())
    return;
  const auto *parts = dyn_cast<StructType>(result->getType());
  if (!parts)
    return noteReturnedPointer(exit, result, nullptr);
  for (unsigned i = 0; i < parts->getNumElements(); ++i)
    noteReturnedPointer(exit, IRBuilder<>(&exit).CreateExtractValue(result, i),
                        nullptr);
}

bool isToOutParameter(const StoreInst &store) {
  const Value *destination = store.getPointerOperand();
  const auto *parameter = dyn_cast<Argument>(getUnderlyingObject(destination));
  return parameter &&
         (parameter == destination || parameter->hasStructRetAttr() ||
          parameter->hasAttribute(Attribute::WriteOnly));
}

} // namespace

void noteReturnedPointers(Module &module) {
  SmallVector<Instruction *> places;
  for (Function &function : module)
    if (!function.hasFnAttribute(Attribute::Naked))
      for (Instruction &instruction : instructions(function))
        if (const auto *store = dyn_cast<StoreInst>(&instruction);
            store ? isToOutParameter(*store) : isa<ReturnInst>(instruction))
          places.push_back(&instruction);
  for (Instruction *place : places)
    if (auto *store = dyn_cast<StoreInst>(place))
      noteReturnedPointer(*store, store->getValueOperand(),
                          store->getPointerOperand());
    else
      noteResult(*cast<ReturnInst>(place));
}

} // namespace invivo
