// Invented memory is filled by the type of its first load, so the check of a
// load has to say whether that is a pointer, and one that may be null.
#include "jit/passes/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

bool isComparedWithNull(LoadInst &load) {
  SmallSetVector<Value *, 4> copies;
  copies.insert(&load);
  for (std::size_t i = 0; i < copies.size(); ++i)
    for (const Use &use : copies[i]->uses()) {
      User *user = use.getUser();
      if (isa<PHINode>(user))
        copies.insert(user);
      else if (isa<ICmpInst>(user) && isa<ConstantPointerNull>(user->getOperand(
                                          1 - use.getOperandNo())))
        return true;
    }
  return false;
}

} // namespace

void typeLoadChecks(Module &module) {
  Function *check = module.getFunction("__asan_load8");
  if (!check)
    return;
  for (User *user : make_early_inc_range(check->users()))
    if (auto *load = dyn_cast<LoadInst>(cast<CallInst>(user)->getNextNode());
        load && load->getType()->isPointerTy())
      cast<CallInst>(user)->setCalledFunction(module.getOrInsertFunction(
          isComparedWithNull(*load) ? imports::loadOptionalPointer
                                    : imports::loadPointer,
          check->getFunctionType()));
}

} // namespace invivo
