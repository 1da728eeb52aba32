#include "capture/pass/address_rows.h"

#include "capture/pass/padding.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace invivo {
namespace {

using namespace llvm;

/// Not the program's own: the compiler's, a profiler's or ours.
bool isBookkeeping(const GlobalValue &value) {
  const StringRef name = value.getName();
  return name.starts_with("llvm.") || name.starts_with("__prof") ||
         name.starts_with("__covrec") || name.starts_with("__llvm_") ||
         name.starts_with("__invivo") || value.getAddressSpace() != 0 ||
         value.getSection() == "llvm.metadata";
}

bool mayChange(const GlobalVariable &variable) {
  if (variable.isConstant())
    return false;
  GlobalStatus status;
  return !variable.hasLocalLinkage() ||
         GlobalStatus::analyzeGlobal(&variable, status) ||
         status.StoredType != GlobalStatus::NotStored;
}

SmallPtrSet<GlobalValue *, 8> keptByRequest(const Module &module) {
  SmallVector<GlobalValue *> kept;
  collectUsedGlobalVariables(module, kept, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(module, kept, /*CompilerUsed=*/true);
  return {kept.begin(), kept.end()};
}

Function *createGetter(GlobalValue &threadLocal) {
  LLVMContext &context = threadLocal.getContext();
  Function *getter = Function::Create(
      FunctionType::get(PointerType::getUnqual(context), false),
      GlobalValue::InternalLinkage, "__invivo_thread_local",
      threadLocal.getParent());
  IRBuilder<> builder(BasicBlock::Create(context, "", getter));
  builder.CreateRet(builder.CreateThreadLocalAddress(&threadLocal));
  return getter;
}

/// Finds the declarations that the object file will refer to in any case.
class DeclarationUses {
public:
  explicit DeclarationUses(Module &module) {
    for (Function &function : module)
      if (!function.isDeclarationForLinker())
        for (BasicBlock *block : depth_first(&function))
          for (Instruction &instruction : *block)
            visit(instruction);
    for (GlobalVariable &variable : module.globals())
      if (!variable.isDeclarationForLinker() && !isBookkeeping(variable))
        visit(variable.getInitializer());
  }

  SetVector<GlobalValue *> addressed;
  SetVector<Function *> called;

private:
  static bool isDeclaration(const GlobalValue &value) {
    return value.isDeclarationForLinker() && !isBookkeeping(value);
  }

  void visit(Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    for (const Use &operand : instruction.operands()) {
      auto *callee = dyn_cast<Function>(operand.get());
      if (!call || !callee || !call->isCallee(&operand))
        visit(operand.get());
      else if (isDeclaration(*callee) &&
               !callee->hasFnAttribute("dontcall-error"))
        called.insert(callee);
    }
  }

  void visit(Value *value) {
    auto *constant = dyn_cast<Constant>(value);
    if (!constant || isa<ConstantData>(constant) ||
        !seen.insert(constant).second)
      return;
    if (auto *global = dyn_cast<GlobalValue>(constant)) {
      if (isDeclaration(*global))
        addressed.insert(global);
      return;
    }
    for (Value *operand : constant->operands())
      visit(operand);
  }

  SmallPtrSet<Constant *, 32> seen;
};

} // namespace

bool isCallableFromOutside(const Function &function) {
  return !function.hasLocalLinkage() || function.hasAddressTaken();
}

Constant *ownAddress(GlobalValue &definition) {
  if (definition.isDeclarationForLinker() || definition.hasComdat() ||
      definition.hasCommonLinkage() ||
      !isa<Function, GlobalVariable>(definition))
    return nullptr;
  if (definition.isDSOLocal() && !definition.isWeakForLinker())
    return &definition;
  return GlobalAlias::create(GlobalValue::PrivateLinkage, "__invivo_own",
                             &definition);
}

AddressRows::AddressRows(Module &module) : module(module) {
  const auto kept = keptByRequest(module);
  SmallVector<GlobalValue *> toPin;
  for (GlobalValue &value : module.global_values()) {
    if (value.isDeclarationForLinker() || isBookkeeping(value))
      continue;
    definitions.push_back({value.getName().str(), &value});
    auto *variable = dyn_cast<GlobalVariable>(&value);
    if (variable && variable->isDiscardableIfUnused() && mayChange(*variable) &&
        !kept.contains(variable))
      toPin.push_back(variable);
  }
  appendToCompilerUsed(module, toPin);
  pinned.assign(toPin.begin(), toPin.end());
}

void AddressRows::unpin() {
  SmallPtrSet<Value *, 16> ours;
  for (Value *variable : pinned)
    ours.insert(variable);
  removeFromUsedLists(module,
                      [&](Constant *entry) { return ours.contains(entry); });
}

void AddressRows::add(const std::string &name, GlobalValue &value,
                      std::uint64_t size, std::uint64_t padding) {
  using Kind = Binding::Kind;
  const Kind kind = value.isThreadLocal()                  ? Kind::ThreadLocal
                    : value.getValueType()->isFunctionTy() ? Kind::Function
                                                           : Kind::Data;
  rows.push_back(
      {.linkageName = name, .kind = kind, .size = size, .padding = padding});
  Constant *own = value.isThreadLocal() ? nullptr : ownAddress(value);
  addresses.push_back(value.isThreadLocal() ? createGetter(value) : &value);
  addresses.push_back(own ? own : ConstantPointerNull::get(value.getType()));
}

void AddressRows::addDeclarations() {
  const DeclarationUses uses(module);
  for (GlobalValue *value : uses.addressed)
    add(value->getName().str(), *value);
  // An address would be bound at load time; a PLT entry stays lazy.
  for (Function *function : uses.called) {
    if (uses.addressed.contains(function))
      continue;
    if (function->hasExternalWeakLinkage()) {
      add(function->getName().str(), *function);
      continue;
    }
    rows.push_back({.linkageName = function->getName().str(),
                    .kind = Binding::Kind::CallTarget});
    callTargets.push_back(function);
  }
}

void AddressRows::collect() {
  addDeclarations();
  // The optimiser may have merged several names into one global.
  DenseMap<const Value *, PaddedGlobal> padded;
  for (const Definition &definition : definitions) {
    auto *value = dyn_cast_or_null<GlobalValue>(&*definition.value);
    if (!value || value->isDeclarationForLinker())
      continue;
    if (auto *variable = dyn_cast<GlobalVariable>(value)) {
      PaddedGlobal result = padded.lookup(variable);
      if (!result.global) {
        result = padGlobal(*variable);
        padded[result.global] = result;
      }
      add(definition.name, *result.global, result.size, result.padding);
    } else if (auto *function = dyn_cast<Function>(value);
               !function || isCallableFromOutside(*function)) {
      add(definition.name, *value);
    }
  }
}

} // namespace invivo
