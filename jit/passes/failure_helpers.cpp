#include "jit/passes/passes.h"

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
/// For one without a loop, as a logger has a branch for each of its options.
constexpr unsigned mostBlocksInLine = 128;

bool isSmall(const Function &function) {
  if (function.size() <= mostBlocks)
    return !function.isDeclaration();
  if (function.size() > mostBlocksInLine || !function.doesNotReturn())
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> loops;
  FindFunctionBackedges(function, loops);
  return loops.empty();
}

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
    return value->getType()->isIntOrPtrTy();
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

bool catchesSomeType(const InvokeInst &call) {
  const LandingPadInst *pad = call.getLandingPadInst();
  for (unsigned i = 0; i < pad->getNumClauses(); ++i)
    if (pad->isCatch(i) && !pad->getClause(i)->isNullValue())
      return true;
  return false;
}

/// The standard library only calls back what it is given.
bool mayLeadToUsersCode(const InvokeInst &call) {
  const Function *callee = call.getCalledFunction();
  const StringRef name = callee ? callee->getName() : "";
  return none_of(std::array{"_ZSt", "_ZNS", "_ZNKSt", "__cxa_", "_Znw"},
                 [&](const char *start) { return name.starts_with(start); }) ||
         any_of(std::array{"function", "invoke", "Ul", "$_", "PF"},
                [&](const char *part) { return name.contains(part); });
}

/// It gives up if a function of another file does, which only a run can show.
bool endsInCall(const Function &function) {
  const auto *last = function.size() == 1
                         ? dyn_cast_or_null<CallBase>(
                               function.front().getTerminator()->getPrevNode())
                         : nullptr;
  return last && last->getCalledFunction() &&
         last->getCalledFunction()->isDeclaration() &&
         !isa<IntrinsicInst>(last);
}

} // namespace

void findWaysToFail(const Module &module, CompiledFile &file) {
  Functions neverReturning;
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (const Function &function : module)
      if (isSmall(function) && !neverReturning.contains(&function) &&
          (function.doesNotReturn() ||
           !mayReturn(function.getEntryBlock(), neverReturning)))
        hasGrown = neverReturning.insert(&function).second;
  for (const Function &function : module) {
    const std::string name = function.getName().str();
    using Kind = CompiledFile::FailureHelper;
    if (neverReturning.contains(&function))
      file.failureHelpers[name] = Kind::Always;
    else if (isSmall(function) && givesUpOnRequest(function, neverReturning))
      file.failureHelpers[name] = Kind::OnRequest;
    else if (endsInCall(function))
      file.failureHelpers[name] = Kind::WithCallee;
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<InvokeInst>(&instruction);
          call && catchesSomeType(*call) && mayLeadToUsersCode(*call))
        file.catchers[name].push_back(
            call->getDebugLoc() ? call->getDebugLoc().getLine() : 0);
  }
}

} // namespace invivo
