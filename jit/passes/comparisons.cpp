// Tells the fuzzer what the code compares, in the executions that ask for it.
#include "jit/code/comparison_kind.h"
#include "jit/passes/hook_calls.h"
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
using CaseValues = std::set<std::uint64_t>;

Value *beforeWidening(Value *value) {
  while (isa<ZExtInst, SExtInst>(value))
    value = cast<CastInst>(value)->getOperand(0);
  return value;
}

bool isByteLoad(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  return load && load->getType()->isIntegerTy(8) &&
         load->getPointerAddressSpace() == 0;
}

/// A load of a byte, or a choice among such, of which the value is a copy or
/// another case. Null for none.
Value *byteBehind(Value *value) {
  value = beforeWidening(value);
  if (auto *load = dyn_cast<LoadInst>(value))
    if (auto *entry = dyn_cast<GetElementPtrInst>(load->getPointerOperand()))
      if (Value *index = beforeWidening(*std::prev(entry->idx_end()));
          isByteLoad(index))
        return index;
  if (auto *call = dyn_cast<CallInst>(value))
    if (const Function *callee = call->getCalledFunction();
        callee && callee->arg_size() == 1 &&
        is_contained({"tolower", "toupper"}, callee->getName()))
      return byteBehind(call->getArgOperand(0));
  auto *choice = dyn_cast<PHINode>(value);
  return isByteLoad(value) ||
                 (choice && all_of(choice->incoming_values(), isByteLoad))
             ? value
             : nullptr;
}

Value *addressOfByte(Value *byte) {
  auto *choice = dyn_cast<PHINode>(byte);
  if (!choice)
    return getLoadStorePointerOperand(byte);
  IRBuilder<> builder(choice);
  PHINode *address = builder.CreatePHI(builder.getPtrTy(), 0);
  for (const Use &load : choice->incoming_values())
    address->addIncoming(getLoadStorePointerOperand(load),
                         choice->getIncomingBlock(load));
  return address;
}

/// Whether no call that may release its memory comes between the two.
bool isStillThere(const Value *byte, const Instruction *at) {
  if (const auto *choice = dyn_cast<PHINode>(byte);
      choice && !all_of(choice->incoming_values(), [&](const Use &load) {
        return isStillThere(load,
                            choice->getIncomingBlock(load)->getTerminator());
      }))
    return false;
  constexpr unsigned farthest = 32;
  for (unsigned steps = 0; at && at != byte && steps < farthest; ++steps) {
    if (isa<CallBase>(at) && at->mayWriteToMemory())
      return false;
    const BasicBlock *before = at->getParent()->getUniquePredecessor();
    at = at->getPrevNode() ? at->getPrevNode()
         : before          ? before->getTerminator()
                           : nullptr;
  }
  return at == byte;
}

bool comparesBytePair(Instruction &instruction) {
  const auto *comparison = dyn_cast<ICmpInst>(&instruction);
  return comparison && comparison->isEquality() &&
         all_of(instruction.operands(), [&](Value *operand) {
           const Value *byte = byteBehind(operand);
           return byte && isStillThere(byte, comparison);
         });
}

/// The values of a byte that matter to the code, to which `added` was added.
void addByteCases(Value *value, std::uint8_t added, unsigned depth,
                  CaseValues &cases) {
  constexpr unsigned deepest = 4;
  const auto add = [&](const APInt &constant, int step) {
    cases.insert(static_cast<std::uint8_t>(
        constant.getLoBits(8).getZExtValue() + step - added));
  };
  for (User *user : value->users()) {
    const APInt *constant = nullptr;
    if (auto *choice = dyn_cast<SwitchInst>(user)) {
      for (const auto &one : choice->cases())
        add(one.getCaseValue()->getValue(), 0);
    } else if (auto *comparison = dyn_cast<ICmpInst>(user)) {
      if (!match(comparison->getOperand(1), m_APInt(constant)) ||
          (constant->isZero() && added == 0))
        continue;
      add(*constant, 0);
      // The optimiser makes all of these strict.
      if (comparison->isRelational())
        add(*constant, ICmpInst::isGT(comparison->getPredicate()) ? 1 : -1);
    } else if (depth == deepest || !user->getType()->isIntegerTy()) {
      continue;
    } else if (match(user, m_Add(m_Value(), m_APInt(constant)))) {
      addByteCases(user, added + constant->getLoBits(8).getZExtValue(),
                   depth + 1, cases);
    } else if (isa<CastInst, PHINode, FreezeInst>(user) ||
               match(user, m_BitwiseLogic(m_Value(), m_ConstantInt()))) {
      addByteCases(user, added, depth + 1, cases);
    }
  }
}

CaseValues casesOfByte(Instruction &load) {
  CaseValues cases;
  addByteCases(&load, 0, 0, cases);
  return cases;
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

/// The optimiser turns `a == ~b` and `a - b == 0` into tests of one such value.
BinaryOperator *differenceTestedBy(Instruction &instruction) {
  auto *comparison = dyn_cast<ICmpInst>(&instruction);
  auto *difference = dyn_cast<BinaryOperator>(instruction.getOperand(0));
  return comparison && comparison->isEquality() && difference &&
                 isa<ConstantInt>(comparison->getOperand(1)) &&
                 is_contained({Instruction::Xor, Instruction::Sub},
                              difference->getOpcode()) &&
                 none_of(difference->operands(),
                         [](const Use &one) { return isa<Constant>(one); })
             ? difference
             : nullptr;
}

bool comparesNumbers(Instruction &instruction, CodeOptions options) {
  if (!isa<ICmpInst, SwitchInst>(instruction))
    return false;
  Value *first = instruction.getOperand(0);
  if (!first->getType()->isIntegerTy() ||
      first->getType()->getIntegerBitWidth() > 64)
    return false;
  // Most bytes are reported where they are loaded, which tells more.
  Value *narrow = beforeWidening(first);
  if (const unsigned bits = narrow->getType()->getIntegerBitWidth();
      bits < 8 || (bits == 8 && (!options.isOptimised() ||
                                 !isa<Argument, CallBase, TruncInst>(narrow))))
    return false;
  if (const auto *choice = dyn_cast<SwitchInst>(&instruction))
    return choice->getNumCases() > 0;
  // Most tests for zero are of results. One of a variable may be of a field.
  return differenceTestedBy(instruction) ||
         ((!match(instruction.getOperand(1), m_Zero()) ||
           (options.isOptimised() && isa<LoadInst>(narrow))) &&
          none_of(instruction.operands(), countsRounds));
}

/// Adds the calls for one instruction.
class Reporter {
public:
  Reporter(Instruction &instruction, CodeOptions options)
      : instruction(instruction), options(options), builder(&instruction) {}

  void run(bool isBytePair) {
    if (isa<LoadInst>(instruction))
      reportByte();
    else if (auto *choice = dyn_cast<SwitchInst>(&instruction))
      reportSwitch(*choice);
    else if (isBytePair)
      reportBytePair();
    else
      reportNumbers(cast<ICmpInst>(instruction));
  }

private:
  Value *loadGate(std::size_t offset) {
    return builder.CreateLoad(
        builder.getInt8Ty(),
        builder.CreateIntToPtr(builder.getInt64(options.tracingGate + offset),
                               builder.getPtrTy()));
  }

  /// What is built next only runs if one of these is wanted. Quick code leaves
  /// the test to the hook, which is less to compile.
  void openGate(std::uint8_t wanted) {
    if (!options.isOptimised())
      return;
    Value *isOpen = builder.CreateIsNotNull(
        builder.CreateAnd(loadGate(offsetof(TracingGate, wanted)), wanted));
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(isOpen, &*builder.GetInsertPoint(), false,
                                  unlikelyWeights(builder.getContext())));
  }

  void call(ComparisonKind kind, Value *first, Value *second) {
    Type *word = builder.getInt64Ty();
    const auto toWord = [&](Value *value) {
      return value->getType()->isPointerTy()
                 ? builder.CreatePtrToInt(value, word)
                 : builder.CreateZExt(value, word);
    };
    const std::uint64_t width =
        PowerOf2Ceil(divideCeil(first->getType()->getScalarSizeInBits(), 8));
    CallInst *made = builder.CreateCall(
        instruction.getModule()->getOrInsertFunction(
            imports::compare, builder.getVoidTy(), word, word, word),
        {toWord(first), toWord(second),
         builder.getInt64(static_cast<unsigned>(kind) << comparisonKindShift |
                          width)});
    // So that the code around it is laid out as if there were no call.
    if (options.isOptimised())
      made->setCallingConv(CallingConv::PreserveAll);
  }

  Constant *createCases(const CaseValues &values) {
    SmallVector<std::uint64_t> words = {values.size()};
    append_range(words, values);
    Constant *cases = ConstantDataArray::get(builder.getContext(), words);
    return new GlobalVariable(*instruction.getModule(), cases->getType(), true,
                              GlobalValue::PrivateLinkage, cases,
                              "invivo.cases");
  }

  /// After the load, so that a bad address faults in the library's own code.
  void reportByte() {
    const CaseValues cases = casesOfByte(instruction);
    if (cases.empty())
      return;
    builder.SetInsertPoint(instruction.getNextNode());
    openGate(TracingGate::bytes);
    call(ComparisonKind::Byte, addressOfByte(&instruction), createCases(cases));
  }

  void reportBytePair() {
    Value *first = addressOfByte(byteBehind(instruction.getOperand(0)));
    Value *second = addressOfByte(byteBehind(instruction.getOperand(1)));
    openGate(TracingGate::bytes);
    call(ComparisonKind::BytePair, first, second);
  }

  void reportSwitch(SwitchInst &choice) {
    openGate(TracingGate::numbers);
    // The optimiser moves cases towards zero.
    Value *value = choice.getCondition();
    const APInt *added = nullptr;
    if (Value *base = nullptr;
        match(value, m_Add(m_Value(base), m_APInt(added))))
      value = base;
    CaseValues cases;
    for (const auto &one : choice.cases()) {
      const APInt &given = one.getCaseValue()->getValue();
      cases.insert((added ? given - *added : given).getZExtValue());
    }
    call(ComparisonKind::Cases, value, createCases(cases));
  }

  void reportNumbers(ICmpInst &comparison) {
    Value *first = comparison.getOperand(0);
    Value *second = comparison.getOperand(1);
    if (comparison.isEquality() && options.isOptimised() &&
        (!isa<Constant>(second) || differenceTestedBy(comparison)))
      return reportEquality();
    openGate(TracingGate::numbers);
    // A test of a range is one comparison after an addition.
    if (Value *base = nullptr, *added = nullptr;
        isa<Constant>(second) &&
        match(first, m_Add(m_Value(base), m_Value(added))) &&
        isa<Constant>(added)) {
      first = base;
      second = builder.CreateSub(second, added);
    }
    call(!comparison.isEquality() ? ComparisonKind::Order
         : isa<Constant>(second)  ? ComparisonKind::Constant
                                  : ComparisonKind::Equality,
         first, second);
  }

  /// It may be a checksum's, so the hook can have it hold.
  void reportEquality() {
    Value *first = instruction.getOperand(0);
    Value *second = instruction.getOperand(1);
    BasicBlock *untraced = instruction.getParent();
    openGate(TracingGate::numbers | TracingGate::checksums);
    Value *seen = first;
    const auto report = [&](Value *one, Value *other) {
      call(ComparisonKind::Equality, one, other);
      seen = builder.CreateSelect(
          builder.CreateIsNotNull(loadGate(offsetof(TracingGate, passes))),
          second, seen);
    };
    if (const BinaryOperator *difference = differenceTestedBy(instruction)) {
      // Either may be what the input holds.
      Value *left = difference->getOperand(0);
      Value *right = difference->getOperand(1);
      const bool isXor = difference->getOpcode() == Instruction::Xor;
      report(left, isXor ? builder.CreateXor(right, second)
                         : builder.CreateAdd(right, second));
      if (!match(second, m_Zero()))
        report(right, isXor ? builder.CreateXor(left, second)
                            : builder.CreateSub(left, second));
    } else {
      report(first, second);
    }
    BasicBlock *traced = builder.GetInsertBlock();
    builder.SetInsertPoint(&instruction);
    PHINode *either = builder.CreatePHI(first->getType(), 2);
    either->addIncoming(first, untraced);
    either->addIncoming(seen, traced);
    instruction.setOperand(0, either);
  }

  Instruction &instruction;
  CodeOptions options;
  IRBuilder<> builder;
};

} // namespace

std::vector<Reported> findComparisons(Module &module, CodeOptions options) {
  // Quick code is to compile fast, so it reports no single bytes.
  const bool hasBytes = options.isOptimised();
  std::vector<Reported> found;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      if (function.hasFnAttribute(Attribute::Naked) ||
          instruction.hasMetadata(LLVMContext::MD_nosanitize) ||
          (instruction.hasOneUse() &&
           isCallOf(instruction.user_back(), boundsMarker)))
        continue;
      const bool isPair = hasBytes && comparesBytePair(instruction);
      if (isPair || comparesNumbers(instruction, options) ||
          (hasBytes && isByteLoad(&instruction) &&
           !casesOfByte(instruction).empty()))
        found.push_back({&instruction, isPair});
    }
  return found;
}

void reportComparisons(const std::vector<Reported> &comparisons,
                       CodeOptions options) {
  for (const auto &[instruction, isBytePair] : comparisons)
    Reporter(*instruction, options).run(isBytePair);
}

} // namespace invivo
