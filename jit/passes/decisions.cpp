// Tells the sandbox of all that unoptimised code decides, so that two
// executions can be compared. Addresses reach it through the checks.
#include "jit/passes/hook_calls.h"
#include "jit/passes/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace invivo {
namespace {

using namespace llvm;
using Test = DecisionTraits::Test;
using Effect = DecisionTraits::Effect;

bool fitsWord(const Type *type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

CallInst *tell(Instruction &before, Test test, Effect effect, Value *first,
               Value *second = nullptr) {
  IRBuilder<> builder(&before);
  const std::uint8_t bits =
      before.getModule()->getDataLayout().getTypeSizeInBits(first->getType());
  const auto toWord = [&](Value *value) {
    return builder.CreateZExt(
        builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits)),
        builder.getInt64Ty());
  };
  return callHook(builder, imports::decide, builder.getInt8Ty(),
                  {wordOf(builder, DecisionTraits{test, effect, bits}),
                   toWord(first),
                   second ? toWord(second) : builder.getInt64(0)});
}

CallInst *tellComparison(CmpInst &comparison, Effect effect) {
  Value *first = comparison.getOperand(0);
  Value *second = comparison.getOperand(1);
  const auto predicate = comparison.getPredicate();
  if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate))
    std::swap(first, second);
  return tell(comparison,
              isa<FCmpInst>(comparison) ? Test::AnyDifference
              : comparison.isEquality() ? Test::Equal
              : comparison.isSigned()   ? Test::Signed
                                        : Test::Unsigned,
              effect, first, second);
}

/// Without the steps that a test of its range takes.
const Value *rootOf(const Value *value) {
  for (;;)
    if (const auto *step = dyn_cast<Instruction>(value);
        isa_and_nonnull<CastInst>(step) ||
        (isa_and_nonnull<BinaryOperator>(step) &&
         isa<Constant>(step->getOperand(1))))
      value = step->getOperand(0);
    else
      return value;
}

/// Unoptimised code computes an address anew for each access.
bool isSameValue(const Value *one, const Value *other, unsigned depth = 0) {
  constexpr unsigned deepest = 8;
  const auto *first = dyn_cast<Instruction>(one);
  const auto *second = dyn_cast<Instruction>(other);
  return one == other ||
         (depth < deepest && second &&
          isa_and_nonnull<LoadInst, GetElementPtrInst, CastInst,
                          BinaryOperator>(first) &&
          first->isSameOperationAs(second) &&
          all_of(
              zip(first->operands(), second->operands()),
              [&](auto pair) {
                return isSameValue(std::get<0>(pair), std::get<1>(pair),
                                   depth + 1);
              }));
}

using Region = SmallSetVector<BasicBlock *, 8>;

/// The few blocks between a branch and where its ways meet, if they call
/// nothing and do not loop; otherwise none.
Region findPlainRegion(BasicBlock &start, const BasicBlock &join) {
  constexpr std::size_t mostBlocks = 8;
  Region region;
  region.insert(&start);
  for (std::size_t i = 0; i < region.size(); ++i)
    for (BasicBlock *next : successors(region[i]))
      if (next == &start || region.size() > mostBlocks)
        return {};
      else if (next != &join)
        region.insert(next);
  for (const BasicBlock *block : drop_begin(region))
    for (const Instruction &instruction : *block)
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
          !isCallOf(&instruction, imports::undefined) &&
          !isCallOf(&instruction, boundsMarker))
        return {};
  return region;
}

/// Whether the region chooses between a compared value and others.
bool clamps(const CmpInst &comparison, const Region &region,
            const BasicBlock &join) {
  const auto isCompared = [&](const Value *value) {
    return !isa<Constant>(value) &&
           any_of(comparison.operands(), [&](const Value *operand) {
             return isSameValue(rootOf(operand), rootOf(value));
           });
  };
  const auto keepsCompared = [&](const Instruction &instruction) {
    if (const auto *phi = dyn_cast<PHINode>(&instruction))
      return any_of(phi->incoming_values(), isCompared);
    const auto *store = dyn_cast<StoreInst>(&instruction);
    return store && instruction.getParent() != &join &&
           (isCompared(store->getValueOperand()) ||
            any_of(comparison.operands(), [&](const Value *operand) {
              const Value *home = getLoadStorePointerOperand(rootOf(operand));
              return home && isSameValue(home, store->getPointerOperand());
            }));
  };
  return any_of(join, keepsCompared) ||
         any_of(drop_begin(region), [&](const BasicBlock *block) {
           return any_of(*block, keepsCompared);
         });
}

class DecisionTracer {
public:
  explicit DecisionTracer(Function &function)
      : function(function), joins(function) {}

  void run() {
    SmallVector<std::pair<Instruction *, Effect>> decisions;
    for (Instruction &instruction : instructions(function))
      if (const auto effect = effectOf(instruction))
        decisions.emplace_back(&instruction, *effect);
    for (const auto &[instruction, effect] : decisions)
      trace(*instruction, effect);
    for (BasicBlock *join : endsOfClamps) {
      IRBuilder<> builder(join, join->getFirstInsertionPt());
      callHook(builder, imports::rejoin, builder.getVoidTy(), {});
    }
  }

private:
  static bool decidesOwnBranch(const Value *value) {
    const auto *comparison = dyn_cast<CmpInst>(value);
    return comparison && fitsWord(comparison->getOperand(0)->getType()) &&
           comparison->hasOneUse() &&
           comparison->user_back() ==
               comparison->getParent()->getTerminator() &&
           isa<BranchInst>(comparison->user_back());
  }

  bool startsClamp(CmpInst &comparison) {
    BasicBlock &block = *comparison.getParent();
    const DomTreeNode *node = joins.getNode(&block);
    BasicBlock *join =
        node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
    if (!join || withinClamps.contains(&block))
      return false;
    const Region region = findPlainRegion(block, *join);
    if (region.empty() || !clamps(comparison, region, *join))
      return false;
    withinClamps.insert(region.begin(), region.end());
    endsOfClamps.insert(join);
    return true;
  }

  std::optional<Effect> effectOf(Instruction &instruction) {
    if (auto *comparison = dyn_cast<CmpInst>(&instruction)) {
      if (decidesOwnBranch(comparison))
        return startsClamp(*comparison) ? Effect::Clamp : Effect::Branch;
      if (fitsWord(comparison->getOperand(0)->getType()) &&
          !comparison->hasMetadata(LLVMContext::MD_nosanitize))
        return Effect::Value;
    }
    if (const auto *branch = dyn_cast<BranchInst>(&instruction);
        (branch && branch->isConditional() &&
         !decidesOwnBranch(branch->getCondition())) ||
        (isa<SwitchInst, IndirectBrInst>(instruction) &&
         fitsWord(instruction.getOperand(0)->getType())))
      return Effect::Branch;
    if (const auto *call = dyn_cast<CallBase>(&instruction);
        call && call->isIndirectCall())
      return Effect::Target;
    return std::nullopt;
  }

  static void trace(Instruction &instruction, Effect effect) {
    auto *comparison = dyn_cast<CmpInst>(&instruction);
    if (!comparison) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const auto *branch = dyn_cast<BranchInst>(&instruction);
      tell(instruction, Test::AnyDifference, effect,
           call     ? call->getCalledOperand()
           : branch ? branch->getCondition()
                    : instruction.getOperand(0));
      return;
    }
    CallInst *inverts = tellComparison(*comparison, effect);
    if (effect != Effect::Value)
      return;
    IRBuilder<> builder(comparison->getNextNode());
    Value *outcome = builder.CreateXor(
        comparison, builder.CreateTrunc(inverts, builder.getInt1Ty()));
    comparison->replaceUsesWithIf(
        outcome, [&](const Use &use) { return use.getUser() != outcome; });
  }

  Function &function;
  PostDominatorTree joins;
  SmallPtrSet<BasicBlock *, 16> withinClamps;
  SmallSetVector<BasicBlock *, 4> endsOfClamps;
};

/// A struct comes back in registers too, with its padding.
bool returnsScalar(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  if (!source || !fitsWord(function.getReturnType()) ||
      source->getType()->getTypeArray().size() == 0)
    return false;
  const DIType *type = source->getType()->getTypeArray()[0];
  while (isa_and_nonnull<DIDerivedType>(type) && type->getSizeInBits() == 0)
    type = cast<DIDerivedType>(type)->getBaseType();
  return type && (!isa<DICompositeType>(type) ||
                  type->getTag() == dwarf::DW_TAG_enumeration_type);
}

} // namespace

void traceResults(Module &module, const std::set<std::string> &entries) {
  for (Function &function : module)
    if ((function.hasExternalLinkage() ||
         entries.contains(function.getName().str())) &&
        !function.isPresplitCoroutine() && returnsScalar(function))
      for (BasicBlock &block : function)
        if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
            exit && !block.getTerminatingMustTailCall())
          tell(*exit, Test::AnyDifference, Effect::Result,
               exit->getReturnValue());
}

void traceDecisions(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Naked))
      DecisionTracer(function).run();
}

} // namespace invivo
