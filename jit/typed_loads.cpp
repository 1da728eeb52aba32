// Invented memory is filled by the type of its first load, so the check of a
// load has to say whether that is a pointer, and what becomes of it.
#include "jit/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

const char *checkFor(LoadInst &load) {
  const char *check = imports::loadPointer;
  SmallSetVector<Value *, 4> copies;
  copies.insert(&load);
  for (std::size_t i = 0; i < copies.size(); ++i)
    for (const Use &use : copies[i]->uses()) {
      User *user = use.getUser();
      if (const auto *call = dyn_cast<CallBase>(user);
          call && call->isCallee(&use))
        return imports::loadFunction;
      if (isa<PHINode>(user))
        copies.insert(user);
      else if (isa<ICmpInst>(user) && isa<ConstantPointerNull>(user->getOperand(
                                          1 - use.getOperandNo())))
        check = imports::loadOptionalPointer;
    }
  return check;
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
          checkFor(*load), check->getFunctionType()));
}

} // namespace invivo
