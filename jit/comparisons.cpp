// Tells the fuzzer what the code compares, in the executions that ask for it.
#include "jit/passes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// Mutation finds the value of a single byte unaided.
bool isWideInteger(const Value *value) {
  if (const auto *widened = dyn_cast<CastInst>(value);
      isa_and_nonnull<ZExtInst, SExtInst>(widened))
    value = widened->getOperand(0);
  const auto *type = dyn_cast<IntegerType>(value->getType());
  return type && type->getBitWidth() > 8 && type->getBitWidth() <= 64;
}

bool endsRoundOfLoop(const ICmpInst &comparison, const DominatorTree &tree) {
  const auto *branch = comparison.hasOneUse()
                           ? dyn_cast<BranchInst>(comparison.user_back())
                           : nullptr;
  return branch && any_of(successors(branch), [&](const BasicBlock *next) {
           return tree.dominates(next, branch->getParent());
         });
}

bool mayHelp(const Instruction &instruction) {
  if (!isa<ICmpInst, SwitchInst>(instruction) ||
      instruction.hasMetadata(LLVMContext::MD_nosanitize))
    return false;
  const Value *first = instruction.getOperand(0);
  if (!isWideInteger(first) || first->getType()->getIntegerBitWidth() > 64)
    return false;
  if (const auto *choice = dyn_cast<SwitchInst>(&instruction))
    return choice->getNumCases() > 0;
  return !match(instruction.getOperand(1), m_Zero());
}

Constant *createCases(SwitchInst &choice, std::uint64_t width) {
  SmallVector<std::uint64_t> words = {choice.getNumCases(), width};
  for (const auto &one : choice.cases())
    words.push_back(one.getCaseValue()->getZExtValue());
  Constant *cases = ConstantDataArray::get(choice.getContext(), words);
  return new GlobalVariable(*choice.getModule(), cases->getType(), true,
                            GlobalValue::PrivateLinkage, cases, "invivo.cases");
}

void report(Instruction &comparison, IRBuilder<> &builder) {
  Module &module = *comparison.getModule();
  Type *word = builder.getInt64Ty();
  Value *first = comparison.getOperand(0);
  const std::uint64_t width =
      PowerOf2Ceil(divideCeil(first->getType()->getIntegerBitWidth(), 8));
  first = builder.CreateZExt(first, word);
  if (auto *choice = dyn_cast<SwitchInst>(&comparison))
    builder.CreateCall(module.getOrInsertFunction(imports::compareCases,
                                                  builder.getVoidTy(), word,
                                                  builder.getPtrTy()),
                       {first, createCases(*choice, width)});
  else
    builder.CreateCall(
        module.getOrInsertFunction(imports::compare, builder.getVoidTy(), word,
                                   word, word),
        {first, builder.CreateZExt(comparison.getOperand(1), word),
         builder.getInt64(width)});
}

/// Read once in a call, as it never changes within an execution.
Value *loadGate(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  Type *byte = builder.getInt8Ty();
  return builder.CreateLoad(byte, function.getParent()->getOrInsertGlobal(
                                      imports::traceComparisons, byte));
}

} // namespace

std::vector<Instruction *> findComparisons(Module &module) {
  std::vector<Instruction *> found;
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::Naked))
      continue;
    const DominatorTree tree(function);
    for (BasicBlock &block : function)
      for (Instruction &instruction : block)
        if (const auto *comparison = dyn_cast<ICmpInst>(&instruction);
            mayHelp(instruction) && tree.isReachableFromEntry(&block) &&
            !(comparison && !isa<Constant>(comparison->getOperand(1)) &&
              endsRoundOfLoop(*comparison, tree)))
          found.push_back(&instruction);
  }
  return found;
}

void reportComparisons(const std::vector<Instruction *> &comparisons,
                       bool isOptimised) {
  DenseMap<Function *, Value *> gates;
  for (Instruction *comparison : comparisons) {
    IRBuilder<> builder(comparison);
    // Quick code leaves the test to the hook, which is less to compile.
    if (isOptimised) {
      Value *&gate = gates[comparison->getFunction()];
      gate = gate ? gate : loadGate(*comparison->getFunction());
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(
          builder.CreateIsNotNull(gate), comparison, false,
          MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
    }
    report(*comparison, builder);
  }
}

} // namespace invivo
