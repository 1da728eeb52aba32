#include "jit/waypoints/sites.h"

#include "jit/code/source_line.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace invivo {
namespace {

using namespace llvm;
using waypoints::Update;

std::uint32_t nearestLineOf(const Instruction &start) {
  const BasicBlock *block = start.getParent();
  for (const Instruction &next : make_range(start.getIterator(), block->end()))
    if (const std::uint32_t line = sourceLineOf(next))
      return line;
  return block->getParent()->getSubprogram()->getLine();
}

class BlockSite final : public SiteOf<waypoints::Block> {
public:
  BlockSite(GroupInProgress &group, BasicBlock &block,
            const std::set<std::uint32_t> &changed)
      : SiteOf(group, &*block.getFirstNonPHIOrDbgOrAlloca(),
               nearestLineOf(block.front())),
        block(block), changed(changed) {}

  bool isChanged() const override {
    return any_of(block, [&](const Instruction &instruction) {
      return changed.contains(sourceLineOf(instruction));
    });
  }

  Key transition() override {
    if (pred_empty(&block) || block.getUniquePredecessor())
      return key();
    if (choice)
      return {choice};
    choice = PHINode::Create(marks.getPtrTy(), 2);
    choice->insertInto(&block, block.begin());
    for (BasicBlock *before : predecessors(&block))
      choice->addIncoming(choice->getBasicBlockIndex(before) < 0
                              ? newKey()
                              : choice->getIncomingValueForBlock(before),
                          before);
    return {choice};
  }

private:
  BasicBlock &block;
  const std::set<std::uint32_t> &changed;
  PHINode *choice = nullptr;
};

/// As the source has it.
StringRef calleeOf(const CallBase &call) {
  if (isa<MemIntrinsic>(call))
    return isa<MemSetInst>(call)    ? "memset"
           : isa<MemMoveInst>(call) ? "memmove"
                                    : "memcpy";
  const auto *callee = dyn_cast<GlobalValue>(call.getCalledOperand());
  return callee ? GlobalValue::dropLLVMManglingEscape(callee->getName())
                      .split('.')
                      .first
                : "";
}

class CallSite final : public SiteOf<waypoints::Call> {
public:
  CallSite(GroupInProgress &group, CallBase &call, bool isCharged)
      : SiteOf(group, &call, nearestLineOf(call)), call(call),
        isCharged(isCharged) {}

  std::string_view callee() const override { return calleeOf(call); }
  unsigned argumentCount() const override {
    return isa<MemIntrinsic>(call) ? 3 : call.arg_size();
  }
  Operand argument(unsigned index) override {
    return index < argumentCount() ? operandOf(call.getArgOperand(index)) : 0;
  }
  bool mayAllocate() const override { return isCharged; }

  Operand result() override {
    moveAfter(call);
    return operandOf(&call);
  }

  Operand allocatedBytes() override {
    moveAfter(call);
    if (!isCharged || allocated.handle)
      return allocated;
    Value *claimed = addressInState(offsetof(WaypointState::Own, claimedBytes));
    const auto unclaimed = [&](Marks &at) {
      Value *all = at.get(at.addressIn(imports::allocatedBytes, 0));
      return at.CreateSub(all, at.get(claimed));
    };
    Marks before(&call);
    // Another thread may have claimed what was there before.
    Value *own = marks.CreateBinaryIntrinsic(
        Intrinsic::usub_sat, unclaimed(marks), unclaimed(before));
    marks.update(Update::Add, claimed, own);
    return allocated = operandOf(own);
  }

private:
  CallBase &call;
  bool isCharged;
  Operand allocated;
};

/// 0 for a constant.
unsigned bitsBeforePromotion(const Value *value) {
  while (isa<ZExtInst, SExtInst>(value))
    value = cast<User>(value)->getOperand(0);
  return isa<ConstantData>(value) ? 0 : value->getType()->getScalarSizeInBits();
}

class NumberComparison final : public SiteOf<waypoints::Comparison> {
public:
  NumberComparison(GroupInProgress &group, Instruction &instruction,
                   Value *second)
      : SiteOf(group, &instruction, nearestLineOf(instruction)),
        instruction(instruction), first(instruction.getOperand(0)),
        second(second) {}

  unsigned bits() const override {
    return std::max(
        {bitsBeforePromotion(first), bitsBeforePromotion(second), 1U});
  }
  bool isForEquality() const override {
    const auto *comparison = dyn_cast<CmpInst>(&instruction);
    return !comparison || comparison->isEquality();
  }
  Operand left() override { return operandOf(first); }
  Operand right() override { return operandOf(second); }

  Operand commonBits() override {
    Value *same = marks.CreateAnd(
        marks.CreateNot(marks.CreateXor(valueOf(left()), valueOf(right()))),
        maskTrailingOnes<std::uint64_t>(bits()));
    // An operand can be uninitialised.
    return operandOf(
        marks.CreateUnaryIntrinsic(Intrinsic::ctpop, marks.CreateFreeze(same)));
  }

private:
  Instruction &instruction;
  Value *first;
  Value *second;
};

/// It is after the call, which has checked its arguments by then.
class MemoryComparison final : public SiteOf<waypoints::Comparison> {
public:
  MemoryComparison(GroupInProgress &group, CallBase &call, Compared compared)
      : SiteOf(group, &call, nearestLineOf(call)), call(call),
        compared(compared) {}

  unsigned bits() const override { return 0; }
  bool isForEquality() const override { return true; }
  Operand left() override { return operandOf(call.getArgOperand(0)); }
  Operand right() override { return operandOf(call.getArgOperand(1)); }

  Operand commonBits() override {
    moveAfter(call);
    CallInst *count = marks.callQuietly(
        imports::commonBits, marks.getInt64Ty(),
        {call.getArgOperand(0), call.getArgOperand(1),
         valueOf(call.arg_size() > 2 ? operandOf(call.getArgOperand(2))
                                     : UINT64_MAX),
         marks.getInt64(static_cast<std::uint64_t>(compared))});
    count->setMemoryEffects(MemoryEffects::readOnly());
    return operandOf(count);
  }

private:
  CallBase &call;
  Compared compared;
};

std::optional<Compared> whatIsCompared(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || call.arg_size() < 2 ||
      !call.getArgOperand(0)->getType()->isPointerTy() ||
      !call.getArgOperand(1)->getType()->isPointerTy())
    return std::nullopt;
  const StringRef name = callee->getName();
  if (name == "memcmp" || name == "bcmp")
    return Compared::Bytes;
  if (name == "strcmp" || name == "strncmp")
    return Compared::Strings;
  if (name == "strcasecmp" || name == "strncasecmp")
    return Compared::StringsOfAnyCase;
  return std::nullopt;
}

/// Addresses differ from one flavour to the next.
bool isNumber(const Type &type) {
  return type.isFloatTy() || type.isDoubleTy() ||
         (type.isIntegerTy() && type.getIntegerBitWidth() <= 64);
}

} // namespace

void visitBlock(const waypoints::Domain &domain, GroupInProgress &group,
                BasicBlock &block, const std::set<std::uint32_t> &changed) {
  BlockSite site(group, block, changed);
  domain.onBlock(site);
}

void visitCall(const waypoints::Domain &domain, GroupInProgress &group,
               CallBase &call, bool mayAllocate) {
  CallSite site(group, call, mayAllocate);
  domain.onCall(site);
}

void visitComparisons(const waypoints::Domain &domain, GroupInProgress &group,
                      Instruction &instruction) {
  const auto visitNumbers = [&](Value *second) {
    NumberComparison site(group, instruction, second);
    if (isNumber(*second->getType()))
      domain.onComparison(site);
  };
  if (isa<CmpInst>(instruction))
    visitNumbers(instruction.getOperand(1));
  if (auto *choice = dyn_cast<SwitchInst>(&instruction))
    for (const auto &one : choice->cases())
      visitNumbers(one.getCaseValue());
  auto *call = dyn_cast<CallBase>(&instruction);
  if (const auto compared = call ? whatIsCompared(*call) : std::nullopt) {
    MemoryComparison site(group, *call, *compared);
    domain.onComparison(site);
  }
}

void markDeclaredUpdate(GroupInProgress &group, CallBase &call) {
  const auto *how = dyn_cast<ConstantInt>(call.getArgOperand(1));
  if (!how || how->getZExtValue() > static_cast<unsigned>(Update::Unite))
    return;
  CallSite site(group, call, false);
  site.update(static_cast<Update>(how->getZExtValue()),
              {site.findNumbered(call.getArgOperand(2), call.getArgOperand(0))},
              site.argument(3));
}

} // namespace invivo
