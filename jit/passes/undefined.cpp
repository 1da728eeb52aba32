// The undefined arithmetic that is still to be seen in IR. Clang marks signed
// arithmetic with nsw, but not a signed shift, so only a shift's count is
// checked.
#include "capture/objects/file_table.h"
#include "jit/passes/hook_calls.h"
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

namespace invivo {
namespace {

using namespace llvm;

/// Nothing unless it can be undefined.
std::optional<Operation> operationOf(const Instruction &instruction) {
  const Type *type = instruction.getType();
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64)
    return std::nullopt;
  // The processor compares no other kinds of number.
  if (isa<FPToSIInst, FPToUIInst>(instruction) &&
      is_contained({Type::FloatTyID, Type::DoubleTyID, Type::X86_FP80TyID},
                   instruction.getOperand(0)->getType()->getTypeID()))
    return isa<FPToSIInst>(instruction) ? Operation::ToSigned
                                        : Operation::ToUnsigned;
  if (instruction.isShift() &&
      computeKnownBits(instruction.getOperand(1),
                       instruction.getModule()->getDataLayout())
          .getMaxValue()
          .uge(type->getIntegerBitWidth()))
    return Operation::Shift;
  const unsigned code = instruction.getOpcode();
  if (!is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                    code) ||
      !instruction.hasNoSignedWrap())
    return std::nullopt;
  return code == Instruction::Add   ? Operation::Add
         : code == Instruction::Sub ? Operation::Subtract
                                    : Operation::Multiply;
}

/// As `i++` of a local is, before optimisation or after. Such counters are
/// everywhere, and take seconds to overflow.
bool stepsCounter(const Instruction &step) {
  if (step.getOpcode() != Instruction::Add ||
      !isa<ConstantInt>(step.getOperand(1)))
    return false;
  const Value *counter = step.getOperand(0);
  if (const auto *phi = dyn_cast<PHINode>(counter))
    return is_contained(phi->incoming_values(), &step);
  const Value *home = getLoadStorePointerOperand(counter);
  return isa_and_nonnull<AllocaInst>(home) &&
         any_of(step.users(), [&](const User *user) {
           return getLoadStorePointerOperand(user) == home;
         });
}

class ArithmeticCheck {
public:
  ArithmeticCheck(Instruction &instruction, Operation operation)
      : instruction(instruction), operation(operation), builder(&instruction) {}

  /// The hook tests the operands, and may have the result changed.
  void addCall() {
    CallInst *flips = call();
    wrapAsProcessor();
    builder.SetInsertPoint(instruction.getNextNode());
    Value *changed = builder.CreateXor(
        &instruction, builder.CreateTrunc(flips, instruction.getType()));
    instruction.replaceUsesWithIf(
        changed, [&](const Use &use) { return use.getUser() != changed; });
  }

  void addBranch() {
    Value *isUndefined = test();
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(isUndefined, &instruction, false,
                                  unlikelyWeights(builder.getContext())));
    call()->setOnlyAccessesInaccessibleMemory();
    if (!wrapped)
      return wrapAsProcessor();
    instruction.replaceAllUsesWith(wrapped);
    instruction.eraseFromParent();
  }

private:
  Value *number() {
    Value *exact = instruction.getOperand(0);
    // Rounding could take one that fits out of its range.
    if (exact->getType()->isX86_FP80Ty())
      exact = builder.CreateSelect(test(), exact,
                                   ConstantFP::getZero(exact->getType()));
    return builder.CreateFPCast(exact, builder.getDoubleTy());
  }

  Value *test() {
    Value *first = instruction.getOperand(0);
    if (isConversion(operation)) {
      const bool isSigned = operation == Operation::ToSigned;
      const double end = std::ldexp(isSigned ? 0.5 : 1, bits);
      return builder.CreateOr(
          builder.CreateFCmpULT(
              first, ConstantFP::get(first->getType(), isSigned ? -end : 0)),
          builder.CreateFCmpUGE(first, ConstantFP::get(first->getType(), end)));
    }
    Value *second = instruction.getOperand(1);
    if (operation == Operation::Shift)
      return builder.CreateICmpUGE(second, builder.getIntN(bits, bits));
    Value *checked = builder.CreateBinaryIntrinsic(
        operation == Operation::Add        ? Intrinsic::sadd_with_overflow
        : operation == Operation::Subtract ? Intrinsic::ssub_with_overflow
                                           : Intrinsic::smul_with_overflow,
        first, second);
    wrapped = builder.CreateExtractValue(checked, 0);
    return builder.CreateExtractValue(checked, 1);
  }

  CallInst *call() {
    Type *word = builder.getInt64Ty();
    const bool converts = isConversion(operation);
    return callHook(
        builder, imports::undefined, word,
        {wordOf(builder,
                OperationTraits{operation, static_cast<std::uint8_t>(bits)}),
         converts ? builder.CreateBitCast(number(), word)
                  : builder.CreateSExt(instruction.getOperand(0), word),
         converts ? builder.getInt64(0)
                  : builder.CreateSExt(instruction.getOperand(1), word)});
  }

  void wrapAsProcessor() {
    instruction.dropPoisonGeneratingFlags();
    if (operation != Operation::Shift || bits < 32)
      return;
    builder.SetInsertPoint(&instruction);
    instruction.setOperand(1, builder.CreateURem(instruction.getOperand(1),
                                                 builder.getIntN(bits, bits)));
  }

  Instruction &instruction;
  const Operation operation;
  IRBuilder<> builder;
  const std::uint16_t bits = instruction.getType()->getIntegerBitWidth();
  Value *wrapped = nullptr;
};

} // namespace

void checkUndefined(Module &module, CodeOptions options) {
  std::vector<std::pair<Instruction *, Operation>> found;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (const auto operation = operationOf(instruction);
          operation && !function.hasFnAttribute(meantUndefinedAttribute) &&
          !instruction.hasMetadata(LLVMContext::MD_nosanitize) &&
          (options.checksUndefined || !stepsCounter(instruction)))
        found.emplace_back(&instruction, *operation);
  for (const auto &[instruction, operation] : found) {
    ArithmeticCheck check(*instruction, operation);
    options.isOptimised() ? check.addBranch() : check.addCall();
  }
}

} // namespace invivo
