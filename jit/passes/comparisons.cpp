// Tells the fuzzer what the code compares, in the executions that ask for it.
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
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

/// A variable that a loop steps by a constant.
bool countsRounds(Value *value) {
  if (Value *base = nullptr;
      match(value, m_Add(m_Value(base), m_ConstantInt())))
    value = base;
  auto *variable = dyn_cast<PHINode>(value);
  return variable && any_of(variable->incoming_values(), [&](Value *next) {
           return match(next, m_Add(m_Specific(variable), m_ConstantInt()));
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
  return !match(instruction.getOperand(1), m_Zero()) &&
         none_of(instruction.operands(), countsRounds);
}

Constant *createCases(SwitchInst &choice, std::uint64_t width) {
  SmallVector<std::uint64_t> words = {choice.getNumCases(), width};
  for (const auto &one : choice.cases())
    words.push_back(one.getCaseValue()->getZExtValue());
  Constant *cases = ConstantDataArray::get(choice.getContext(), words);
  return new GlobalVariable(*choice.getModule(), cases->getType(), true,
                            GlobalValue::PrivateLinkage, cases, "invivo.cases");
}

CallInst *report(Instruction &comparison, IRBuilder<> &builder) {
  Module &module = *comparison.getModule();
  Type *word = builder.getInt64Ty();
  Value *first = comparison.getOperand(0);
  const std::uint64_t width =
      PowerOf2Ceil(divideCeil(first->getType()->getIntegerBitWidth(), 8));
  first = builder.CreateZExt(first, word);
  if (auto *choice = dyn_cast<SwitchInst>(&comparison))
    return builder.CreateCall(
        module.getOrInsertFunction(imports::compareCases, builder.getVoidTy(),
                                   word, builder.getPtrTy()),
        {first, createCases(*choice, width)});
  return builder.CreateCall(
      module.getOrInsertFunction(imports::compare, builder.getVoidTy(), word,
                                 word, word),
      {first, builder.CreateZExt(comparison.getOperand(1), word),
       builder.getInt64(width)});
}

} // namespace

std::vector<Instruction *> findComparisons(Module &module) {
  std::vector<Instruction *> found;
  for (Function &function : module)
    if (!function.hasFnAttribute(Attribute::Naked))
      for (Instruction &instruction : instructions(function))
        if (mayHelp(instruction))
          found.push_back(&instruction);
  return found;
}

void reportComparisons(const std::vector<Instruction *> &comparisons,
                       CodeOptions options) {
  for (Instruction *comparison : comparisons) {
    IRBuilder<> builder(comparison);
    // Quick code leaves the test to the hook, which is less to compile.
    if (options.isOptimised())
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(
          builder.CreateIsNotNull(builder.CreateLoad(
              builder.getInt8Ty(),
              builder.CreateIntToPtr(builder.getInt64(options.tracingGate),
                                     builder.getPtrTy()))),
          comparison, false, unlikelyWeights(builder.getContext())));
    CallInst *call = report(*comparison, builder);
    // So that the code around it is laid out as if there were no call.
    if (options.isOptimised())
      call->setCallingConv(CallingConv::PreserveAll);
  }
}

} // namespace invivo
