// Gives each variable a first value that the sandbox chooses. The optimiser
// would otherwise choose, and take the evidence of a use away.
#include "jit/code/comparison_kind.h"
#include "jit/passes/hook_calls.h"
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {
namespace {

using namespace llvm;

/// In optimised code, for TracingGate::fresh.
constexpr const char *freshMarker = "invivo.fresh";

/// Most variables are, and so need nothing.
bool isSetAtOnce(const AllocaInst &variable, const Instruction *start) {
  for (; start; start = start->getNextNode())
    if (is_contained(start->operands(), &variable)) {
      const auto *store = dyn_cast<StoreInst>(start);
      return store && store->getPointerOperand() == &variable &&
             !variable.isArrayAllocation() &&
             store->getValueOperand()->getType() == variable.getAllocatedType();
    }
  return false;
}

SmallVector<Instruction *> startsOfLife(AllocaInst &variable) {
  SmallVector<Instruction *> starts;
  for (User *user : variable.users())
    if (auto *marker = dyn_cast<IntrinsicInst>(user);
        marker && marker->getIntrinsicID() == Intrinsic::lifetime_start)
      starts.push_back(marker->getNextNode());
  if (starts.empty())
    for (starts = {&variable}; isa<AllocaInst>(starts.front());)
      starts.front() = starts.front()->getNextNode();
  return starts;
}

void fillAt(Instruction &start, AllocaInst &variable, CodeOptions options) {
  IRBuilder<> builder(&start);
  // For the line of its declaration, where that is known.
  if (const Instruction *before = start.getPrevNode(); before->getDebugLoc())
    builder.SetCurrentDebugLocation(before->getDebugLoc());
  CallInst *byte = nullptr;
  if (options.isOptimised()) {
    byte = builder.CreateCall(variable.getModule()->getOrInsertFunction(
        freshMarker, builder.getInt8Ty()));
    Function &marker = *byte->getCalledFunction();
    marker.setDoesNotAccessMemory();
    marker.setDoesNotThrow();
    marker.setWillReturn();
    marker.setSpeculatable();
    marker.addFnAttr("call-inline-cost", "0");
  } else {
    byte = callHook(builder, imports::freshByte, builder.getInt8Ty(),
                    hookText(builder, variable.getName().split('.').first));
  }
  Value *size = builder.CreateMul(
      builder.CreateZExt(variable.getArraySize(), builder.getInt64Ty()),
      builder.getInt64(variable.getModule()->getDataLayout().getTypeAllocSize(
          variable.getAllocatedType())));
  builder.CreateMemSet(&variable, byte, size, variable.getAlign());
}

/// With all that is computed from it, where none of that is needed.
void eraseIfUnused(Instruction &instruction,
                   SmallPtrSetImpl<Instruction *> &seen) {
  if (!seen.insert(&instruction).second)
    return;
  const SmallVector<WeakVH> users(instruction.users());
  for (Value *user : users)
    if (isa_and_nonnull<CastInst, BinaryOperator, InsertElementInst,
                        ShuffleVectorInst>(user))
      eraseIfUnused(*cast<Instruction>(user), seen);
  if (instruction.use_empty())
    instruction.eraseFromParent();
}

void callForFills(CallInst &byte) {
  for (User *user : SmallVector<User *>(byte.users()))
    if (auto *fill = dyn_cast<MemSetInst>(user);
        fill && isa<AllocaInst>(getUnderlyingObject(fill->getDest()))) {
      IRBuilder<> builder(fill);
      callHook(builder, imports::fillVariable, builder.getVoidTy(),
               {fill->getDest(), &byte,
                builder.CreateZExt(fill->getLength(), builder.getInt64Ty())});
      fill->eraseFromParent();
    }
}

} // namespace

void fillVariables(Module &module, CodeOptions options) {
  std::vector<std::pair<Instruction *, AllocaInst *>> fills;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      // Temporaries have no name.
      if (auto *variable = dyn_cast<AllocaInst>(&instruction);
          variable && function.hasFnAttribute(Attribute::SanitizeAddress) &&
          (variable->hasName() || variable->isArrayAllocation()))
        for (Instruction *start : startsOfLife(*variable))
          if (!isSetAtOnce(*variable, start))
            fills.emplace_back(start, variable);
  for (const auto &[start, variable] : fills)
    fillAt(*start, *variable, options);
}

void settleFills(Module &module) {
  for (const char *name : {freshMarker, imports::freshByte})
    for (CallInst *byte : callsOf(module, name)) {
      callForFills(*byte);
      SmallPtrSet<Instruction *, 16> seen;
      eraseIfUnused(*byte, seen);
    }
}

void gateFills(Module &module, CodeOptions options) {
  const auto loadGate = [&](Instruction *before) {
    IRBuilder<> builder(before);
    return builder.CreateLoad(
        builder.getInt8Ty(),
        builder.CreateIntToPtr(builder.getInt64(options.tracingGate +
                                                offsetof(TracingGate, fresh)),
                               builder.getPtrTy()));
  };
  for (CallInst *fill : callsOf(module, imports::fillVariable)) {
    Value *isWanted = IRBuilder<>(fill).CreateIsNotNull(loadGate(fill));
    Instruction *end = SplitBlockAndInsertIfThen(
        isWanted, fill, false, unlikelyWeights(module.getContext()));
    fill->moveBefore(*end->getParent(), end->getIterator());
    fill->setArgOperand(1, loadGate(fill));
  }
  for (CallInst *byte : callsOf(module, freshMarker)) {
    if (!byte->use_empty())
      byte->replaceAllUsesWith(loadGate(byte));
    byte->eraseFromParent();
  }
}

} // namespace invivo
