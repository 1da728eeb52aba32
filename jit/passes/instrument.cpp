// What has to be done around LLVM's sanitizer passes, which expect a linker and
// compiler-rt.
#include "jit/passes/passes.h"

#include "capture/objects/padding.h"
#include "jit/passes/hook_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

/// The ASan pass only knows the size of a global that the module defines.
bool isWithinGlobal(Instruction &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer)
    return false;
  const DataLayout &layout = access.getModule()->getDataLayout();
  APInt offset(64, 0);
  const auto *global = dyn_cast<GlobalVariable>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
  return global && global->isDeclaration() &&
         global->getValueType()->isSized() && offset.isNonNegative() &&
         offset.getZExtValue() +
                 layout.getTypeStoreSize(getLoadStoreType(&access)) <=
             layout.getTypeAllocSize(global->getValueType());
}

/// Where control arrives after skipping frames.
Instruction *resumptionAfter(Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return isa<LandingPadInst>(instruction) || (call && call->canReturnTwice())
             ? instruction.getNextNode()
             : nullptr;
}

void mergeCounters(Module &module, CompiledFile &file) {
  SmallVector<std::pair<GlobalVariable *, std::uint64_t>> arrays;
  std::uint64_t count = 0;
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == "__sancov_cntrs") {
      arrays.emplace_back(&variable, count);
      count += variable.getValueType()->getArrayNumElements();
    }
  if (arrays.empty())
    return;
  file.counterCount = count;
  GlobalVariable *counters = createCounters(module, count);
  IRBuilder<> builder(module.getContext());
  for (const auto &[array, offset] : arrays) {
    array->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(
        builder.getInt8Ty(), counters, offset));
    array->eraseFromParent();
  }
}

} // namespace

GlobalVariable *createCounters(Module &module, std::uint64_t count,
                               const char *symbol) {
  // Whole aligned words, which libFuzzer scans fastest.
  auto *type =
      ArrayType::get(Type::getInt8Ty(module.getContext()), alignTo(count, 8));
  auto *counters =
      new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                         Constant::getNullValue(type), symbol);
  counters->setDSOLocal(true);
  counters->setAlignment(Align(8));
  return counters;
}

void exportOwnGlobals(Module &module, CompiledFile &file) {
  SmallVector<GlobalVariable *> own;
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (!variable.getName().starts_with(hookTextSymbol)) {
      if (variable.hasLocalLinkage())
        own.push_back(&variable);
    } else if (variable.use_empty()) {
      variable.eraseFromParent();
    }
  const auto add = [&](const PaddedGlobal &padded, const std::string &name) {
    padded.global->setName("invivo.global");
    padded.global->setLinkage(GlobalValue::ExternalLinkage);
    file.globals.push_back(
        {padded.global->getName().str(),
         {.name = name,
          .size = padded.size,
          .padding = padded.padding,
          .isWritable = padded.size > 0 && !padded.global->isConstant()}});
  };
  for (GlobalVariable *variable : own) {
    const std::string name = variable->getName().str();
    const PaddedGlobal padded = padGlobal(*variable);
    if (const PaddedGlobal guard = addGuard(padded); guard.global)
      add(guard, "");
    add(padded, name);
  }
}

void prepareForSanitizers(Module &module) {
  const FunctionCallee clearDeadFrames = module.getOrInsertFunction(
      imports::clearDeadFrames, Type::getVoidTy(module.getContext()));
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    // A tail call would leave its caller out of reports.
    function.addFnAttr("disable-tail-calls", "true");
    // SpentCounters can change an `add`, but an `inc` is a byte too short.
    const StringRef features =
        function.getFnAttribute("target-features").getValueAsString();
    function.addFnAttr(
        "target-features",
        (features + (features.empty() ? "" : ",") + "+slow-incdec").str());
    for (Instruction &instruction : instructions(function)) {
      if (isWithinGlobal(instruction))
        instruction.setNoSanitizeMetadata();
      if (Instruction *next = resumptionAfter(instruction))
        IRBuilder<>(next).CreateCall(clearDeadFrames)->setDoesNotThrow();
    }
  }
}

void finishInstrumentation(Module &module, CompiledFile &file) {
  dropLoadTimeLists(module);
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with("sancov.module_ctor"))
      function.eraseFromParent();
  mergeCounters(module, file);
  for (GlobalObject &object : module.global_objects())
    object.setComdat(nullptr);
  for (Function &function : module)
    if (function.isDeclaration()) {
      // Called through the GOT at once, not by way of a stub.
      if (!function.isIntrinsic())
        function.addFnAttr(Attribute::NonLazyBind);
    } else {
      function.setSection(".text");
      function.setLinkage(GlobalValue::InternalLinkage);
    }
  IRBuilder<> builder(module.getContext());
  Function *anchor =
      Function::Create(FunctionType::get(builder.getVoidTy(), false),
                       GlobalValue::ExternalLinkage, anchorSymbol, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", anchor));
  builder.CreateRetVoid();
}

} // namespace invivo
