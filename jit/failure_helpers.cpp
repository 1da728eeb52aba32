#include "jit/passes.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;
using Functions = SmallPtrSet<const Function *, 8>;

/// A larger one has work of its own, as a program's main loop does.
constexpr unsigned mostBlocks = 16;

bool ends(const Instruction &instruction, const Functions &neverReturning) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && (call->doesNotReturn() ||
                  neverReturning.contains(call->getCalledFunction()));
}

bool mayReturn(const BasicBlock &start, const Functions &neverReturning) {
  for (auto block = df_begin(&start); block != df_end(&start);) {
    if (any_of(**block, [&](const Instruction &one) {
          return ends(one, neverReturning);
        })) {
      block.skipChildren();
      continue;
    }
    if (isa<ReturnInst>(block->getTerminator()))
      return true;
    ++block;
  }
  return false;
}

/// Whether it is a parameter taken as true or false, in unoptimised code.
bool isTruthOfParameter(const Value *value) {
  if (isa<Argument>(value))
    return value->getType()->isIntegerTy();
  if (const auto *load = dyn_cast<LoadInst>(value)) {
    const Value *home = load->getPointerOperand();
    return isa<AllocaInst>(home) && all_of(home->users(), [](const User *user) {
             const auto *store = dyn_cast<StoreInst>(user);
             return store ? isa<Argument, ZExtInst>(store->getValueOperand()) &&
                                isTruthOfParameter(store->getValueOperand())
                          : !isa<GetElementPtrInst>(user);
           });
  }
  const auto *step = dyn_cast<Instruction>(value);
  if (!step)
    return false;
  const auto *intrinsic = dyn_cast<IntrinsicInst>(step);
  const auto *comparison = dyn_cast<ICmpInst>(step);
  const auto *other =
      comparison ? dyn_cast<Constant>(comparison->getOperand(1)) : nullptr;
  return (isa<ZExtInst, SExtInst, TruncInst>(step) ||
          (step->getOpcode() == Instruction::Xor &&
           step->getType()->isIntegerTy(1)) ||
          (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::expect) ||
          (other && other->isNullValue() && comparison->isEquality())) &&
         isTruthOfParameter(step->getOperand(0));
}

bool onlyReturns(const BasicBlock &start) {
  return all_of(depth_first(&start), [](const BasicBlock *block) {
    return all_of(*block, [](const Instruction &instruction) {
      return instruction.isTerminator() || instruction.isLifetimeStartOrEnd();
    });
  });
}

/// As in `if (!holds) abort();`.
bool givesUpOnRequest(const Function &function,
                      const Functions &neverReturning) {
  const auto *branch =
      dyn_cast<BranchInst>(function.getEntryBlock().getTerminator());
  // One in a table of handlers has no callers that chose it to check for them.
  if (function.hasAddressTaken() || !branch || !branch->isConditional() ||
      !isTruthOfParameter(branch->getCondition()))
    return false;
  const BasicBlock &first = *branch->getSuccessor(0);
  const BasicBlock &second = *branch->getSuccessor(1);
  return (!mayReturn(first, neverReturning) && onlyReturns(second)) ||
         (!mayReturn(second, neverReturning) && onlyReturns(first));
}

bool catchesSomeType(const Instruction &instruction) {
  const auto *pad = dyn_cast<LandingPadInst>(&instruction);
  for (unsigned i = 0; pad && i < pad->getNumClauses(); ++i)
    if (pad->isCatch(i) && !pad->getClause(i)->isNullValue())
      return true;
  return false;
}

} // namespace

void findWaysToFail(const Module &module, CompiledFile &file) {
  const auto isSmall = [](const Function &function) {
    return !function.isDeclaration() && function.size() <= mostBlocks;
  };
  Functions neverReturning;
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (const Function &function : module)
      if (isSmall(function) && !neverReturning.contains(&function) &&
          (function.doesNotReturn() ||
           !mayReturn(function.getEntryBlock(), neverReturning)))
        hasGrown = neverReturning.insert(&function).second;
  for (const Function &function : module) {
    if (neverReturning.contains(&function) ||
        (isSmall(function) && givesUpOnRequest(function, neverReturning)))
      file.failureHelpers.push_back(function.getName().str());
    if (any_of(instructions(function), catchesSomeType))
      file.catchers.push_back(function.getName().str());
  }
}

} // namespace invivo
