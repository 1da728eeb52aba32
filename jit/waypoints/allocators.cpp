#include "jit/waypoints/allocators.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace invivo {
namespace {

using namespace llvm;

/// Enough to check a limit, try a hook and report a failure.
constexpr std::size_t mostBlocks = 16;

/// Follows local variables, conversions and arithmetic.
SetVector<const Value *> originsOf(const Value *value) {
  SetVector<const Value *> found;
  found.insert(value);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (isa<CastInst, BinaryOperator, PHINode>(found[i]))
      for (const Value *operand : cast<User>(found[i])->operands())
        found.insert(operand);
    const auto *load = dyn_cast<LoadInst>(found[i]);
    if (!load || !isa<AllocaInst>(load->getPointerOperand()))
      continue;
    for (const User *user : load->getPointerOperand()->users())
      if (const auto *store = dyn_cast<StoreInst>(user))
        found.insert(store->getValueOperand());
  }
  return found;
}

bool getsSizeOfCaller(const Value *value) {
  const auto *call = dyn_cast<CallBase>(value);
  return call && any_of(call->args(), [](const Value *argument) {
           return any_of(originsOf(argument), [](const Value *origin) {
             return isa<Argument>(origin) && origin->getType()->isIntegerTy();
           });
         });
}

} // namespace

bool isAllocatorWrapper(const Function &function) {
  if (!function.getReturnType()->isPointerTy() || function.size() > mostBlocks)
    return false;
  // A function that looks at data is no mere wrapper. It may be a point, which
  // has no caller to charge.
  if (any_of(instructions(function), [](const Instruction &instruction) {
        return isa<MemTransferInst>(instruction) ||
               (isa<LoadInst>(instruction) &&
                instruction.getType()->isIntegerTy(8));
      }))
    return false;
  return any_of(function, [](const BasicBlock &block) {
    const auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
    return exit && any_of(originsOf(exit->getReturnValue()), getsSizeOfCaller);
  });
}

} // namespace invivo
