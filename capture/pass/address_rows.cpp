#include "capture/pass/address_rows.h"

#include "capture/objects/file_table.h"
#include "capture/objects/padding.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace invivo {
namespace {

using namespace llvm;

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
  if (value.isThreadLocal())
    subjects.push_back({&value, createGetter(value)});
  else
    subjects.push_back({&value, &value, ownAddress(value), padding > 0});
}

void AddressRows::addDeclarations(const References &references) {
  for (GlobalValue *value : references.addressed)
    add(value->getName().str(), *value);
  // An address would be bound at load time; a PLT entry stays lazy.
  for (Function *function : references.called) {
    if (references.addressed.contains(function))
      continue;
    if (function->hasExternalWeakLinkage()) {
      add(function->getName().str(), *function);
      continue;
    }
    rows.push_back({.linkageName = function->getName().str(),
                    .kind = Binding::Kind::CallTarget});
    subjects.push_back({function});
  }
}

void AddressRows::addDefinitions() {
  // The optimiser may have merged several names into one global.
  DenseMap<const Value *, PaddedGlobal> padded;
  for (const Definition &definition : definitions) {
    auto *value = dyn_cast_or_null<GlobalValue>(&*definition.value);
    // Nothing may refer to a local of a group that the linker can discard.
    if (!value || value->isDeclarationForLinker() ||
        (value->hasLocalLinkage() && value->hasComdat()))
      continue;
    if (auto *variable = dyn_cast<GlobalVariable>(value)) {
      PaddedGlobal result = padded.lookup(variable);
      if (!result.global) {
        result = padGlobal(*variable);
        padded[result.global] = result;
        // Its row is kept for as long as the variable is.
        if (const PaddedGlobal guard = addGuard(result); guard.global) {
          shareSection(*guard.global, *result.global);
          rows.push_back({.linkageName = guardName, .padding = guard.padding});
          subjects.push_back({result.global, guard.global, guard.global});
        }
      }
      add(definition.name, *result.global, result.size, result.padding);
    } else if (auto *function = dyn_cast<Function>(value);
               !function || isCallableFromOutside(*function)) {
      add(definition.name, *value);
    }
  }
}

GlobalVariable *AddressRows::emit(GlobalVariable &slots, bool isAssembly) {
  addDefinitions();
  const References references = findReferences(module);
  addDeclarations(references);
  return emitRowGroups(subjects, references, slots, isAssembly);
}

} // namespace invivo
