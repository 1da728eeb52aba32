#include "capture/pass/references.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

class Finder {
public:
  Finder(References &all, GlobalValue &definition)
      : all(all), targets(all.from[&definition]) {}

  void visit(Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    for (const Use &operand : instruction.operands()) {
      auto *callee = dyn_cast<Function>(operand.get());
      if (!call || !callee || !call->isCallee(&operand))
        visit(operand.get());
      else if (!callee->hasFnAttribute("dontcall-error") && add(*callee))
        all.called.insert(callee);
    }
  }

  void visit(Value *value) {
    auto *constant = dyn_cast<Constant>(value);
    if (!constant || isa<ConstantData>(constant) ||
        !seen.insert(constant).second)
      return;
    if (auto *global = dyn_cast<GlobalValue>(constant)) {
      if (add(*global))
        all.addressed.insert(global);
      return;
    }
    for (Value *operand : constant->operands())
      visit(operand);
  }

private:
  /// Returns whether it is a declaration of the program's.
  bool add(GlobalValue &target) {
    if (isBookkeeping(target))
      return false;
    targets.insert(&target);
    return target.isDeclarationForLinker();
  }

  References &all;
  SetVector<GlobalValue *> &targets;
  SmallPtrSet<Constant *, 32> seen;
};

} // namespace

bool isBookkeeping(const GlobalValue &value) {
  const StringRef name = value.getName();
  return name.starts_with("llvm.") || name.starts_with("__prof") ||
         name.starts_with("__covrec") || name.starts_with("__llvm_") ||
         name.starts_with("__invivo") || value.getAddressSpace() != 0 ||
         value.getSection() == "llvm.metadata";
}

References findReferences(Module &module) {
  References all;
  for (GlobalValue &value : module.global_values()) {
    if (value.isDeclarationForLinker() || isBookkeeping(value))
      continue;
    Finder finder(all, value);
    if (auto *function = dyn_cast<Function>(&value))
      // Code generation drops the blocks that cannot be reached.
      for (BasicBlock *block : depth_first(function))
        for (Instruction &instruction : *block)
          finder.visit(instruction);
    else
      finder.visit(value.getOperand(0));
  }
  return all;
}

} // namespace invivo
