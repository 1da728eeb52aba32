// Makes a file's bitcode use the captured process's state.
//
// Calls go to JIT code, but a taken address stays the native one, whose entry
// forwards to the JIT. Function pointers from before the capture then compare
// equal to new ones.
#include "jit/passes/passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;
using Bindings = StringMap<const Binding *>;

/// A thread-local is bound as the captured thread's global. One that the native
/// code has dropped is never both written and read, so all threads can share
/// it. They also share one that is newer than the process.
Value *addressInThisThread(IntrinsicInst &call, const Bindings &bindings) {
  auto *variable = cast<GlobalValue>(call.getArgOperand(0));
  const Binding *binding = bindings.lookup(variable->getName());
  if (binding ? binding->kind != Binding::Kind::ThreadLocal
              : !variable->isDeclaration())
    return variable;
  IRBuilder<> builder(&call);
  CallInst *found = builder.CreateCall(
      call.getModule()->getOrInsertFunction(imports::threadLocal,
                                            call.getType(), call.getType()),
      variable);
  found->setDoesNotAccessMemory();
  found->setDoesNotThrow();
  found->addFnAttr(Attribute::WillReturn);
  return found;
}

void lowerNativeIntrinsics(Module &module, const Bindings &bindings) {
  for (Function &function : module)
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      if (!call)
        continue;
      if (call->getIntrinsicID() == Intrinsic::threadlocal_address)
        call->replaceAllUsesWith(addressInThisThread(*call, bindings));
      else if (!call->getCalledFunction()->getName().starts_with(
                   "llvm.instrprof."))
        continue;
      call->eraseFromParent();
    }
}

/// Anything imported may be anywhere in the address space.
void makeFar(GlobalValue &value) {
  value.setVisibility(GlobalValue::DefaultVisibility);
  value.setDSOLocal(false);
}

GlobalValue *declareLike(GlobalValue &value, const Twine &name) {
  Module &module = *value.getParent();
  const auto linkage = value.hasExternalWeakLinkage()
                           ? GlobalValue::ExternalWeakLinkage
                           : GlobalValue::ExternalLinkage;
  auto *type = dyn_cast<FunctionType>(value.getValueType());
  if (!type)
    return new GlobalVariable(module, value.getValueType(), false, linkage,
                              nullptr, name);
  Function *declaration = Function::Create(type, linkage, name, module);
  if (auto *function = dyn_cast<Function>(&value))
    declaration->setCallingConv(function->getCallingConv());
  return declaration;
}

void replaceWithDeclaration(GlobalValue &value) {
  GlobalValue *declaration = declareLike(value, "");
  declaration->takeName(&value);
  value.replaceAllUsesWith(declaration);
  value.eraseFromParent();
}

void bindAliases(Module &module, const Bindings &bindings) {
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    const Binding *own = bindings.lookup(alias.getName());
    const Binding *target = bindings.lookup(alias.getAliasee()->getName());
    if (own && (!target || target->address != own->address)) {
      replaceWithDeclaration(alias);
      continue;
    }
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

/// For an ifunc that the native optimiser saw through, so that the linker could
/// drop it.
void resolveAtEachUse(GlobalIFunc &indirect) {
  for (Use &use : make_early_inc_range(indirect.uses())) {
    auto *user = dyn_cast<Instruction>(use.getUser());
    if (!user)
      continue;
    if (auto *phi = dyn_cast<PHINode>(user))
      user = phi->getIncomingBlock(use)->getTerminator();
    use.set(IRBuilder<>(user).CreateCall(indirect.getResolverFunction()));
  }
}

void bindIndirectFunctions(Module &module, const Bindings &bindings) {
  for (GlobalIFunc &indirect : make_early_inc_range(module.ifuncs())) {
    if (!bindings.contains(indirect.getName()))
      resolveAtEachUse(indirect);
    replaceWithDeclaration(indirect);
  }
}

bool holdsLabel(const Constant &value) {
  return isa<BlockAddress>(value) ||
         (!isa<GlobalValue>(value) &&
          any_of(value.operands(), [](const Use &operand) {
            return holdsLabel(*cast<Constant>(operand));
          }));
}

void bindVariable(GlobalVariable &variable, const Binding *binding) {
  variable.setThreadLocal(false);
  variable.setComdat(nullptr);
  variable.setSection("");
  variable.setAttributes({});
  // Native labels would send a computed goto into native code.
  if (!variable.isDeclarationForLinker() &&
      (!binding || holdsLabel(*variable.getInitializer()))) {
    variable.setLinkage(GlobalValue::InternalLinkage);
    return;
  }
  if (variable.hasInitializer()) {
    // A constant's content stays visible to the optimiser.
    const bool isKnown =
        variable.isConstant() && !(binding && binding->isOverridden());
    if (!isKnown)
      variable.setInitializer(nullptr);
    variable.setLinkage(isKnown ? GlobalValue::AvailableExternallyLinkage
                                : GlobalValue::ExternalLinkage);
  }
  makeFar(variable);
}

/// Not yet in the module, so that it is not bound as the variables are.
GlobalVariable *copyInitialValue(GlobalVariable &variable, CompiledFile &file) {
  file.renewed[variable.getName().str()] =
      variable.getParent()->getDataLayout().getTypeAllocSize(
          variable.getValueType());
  auto *copy = new GlobalVariable(
      variable.getValueType(), false, GlobalValue::ExternalLinkage,
      variable.getInitializer(), variable.getName() + initialValueSuffix);
  copy->setDSOLocal(true);
  return copy;
}

bool isCall(const Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->isCallee(&use);
}

bool takesAddress(const Use &use) {
  // A function uses its personality.
  return !isCall(use) && !isa<BlockAddress, Function>(use.getUser());
}

void useNativeAddress(Function &function) {
  if (any_of(function.uses(), takesAddress))
    function.replaceUsesWithIf(
        declareLike(function, function.getName() + addressSuffix),
        takesAddress);
}

void bindFunction(Function &function, const Binding *binding, bool isEntry,
                  CompiledFile &file) {
  const std::string name = function.getName().str();
  const bool isDefinition = !function.isDeclarationForLinker();
  if (!isDefinition || (binding && binding->isOverridden()))
    useNativeAddress(function);
  if (function.isDeclaration()) {
    makeFar(function);
    return;
  }

  if (binding && binding->isOverridden()) {
    function.setName(name + ".invivo.own");
    function.replaceUsesWithIf(declareLike(function, name), isCall);
  }
  function.setComdat(nullptr);
  const bool isExported = isEntry || (binding && isDefinition);
  function.setLinkage(isExported ? GlobalValue::ExternalLinkage
                                 : GlobalValue::InternalLinkage);
  function.setVisibility(GlobalValue::DefaultVisibility);
  function.setDSOLocal(true);
  if (isExported)
    file.exports.push_back(
        {name, GlobalValue::dropLLVMManglingEscape(function.getName()).str(),
         isDefinition});
}

} // namespace

void dropLoadTimeLists(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage())
      variable.eraseFromParent();
}

void leaveOut(Module &module, const std::set<std::string> &functions) {
  for (const std::string &name : functions) {
    Function &function = *module.getFunction(name);
    if (function.hasFnAttribute(Attribute::Naked) ||
        any_of(function, std::mem_fn(&BasicBlock::hasAddressTaken)))
      continue;
    function.dropAllReferences();
    // The new body does not keep the promises of these attributes.
    function.removeFnAttr(Attribute::Memory);
    function.removeFnAttr(Attribute::WillReturn);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    builder.CreateCall(module.getOrInsertFunction(imports::missingSymbol,
                                                  builder.getVoidTy()));
    builder.CreateUnreachable();
  }
}

void bindModule(Module &module, const LoadedFile &loaded,
                const std::set<std::string> &entries, CompiledFile &file) {
  Bindings byName;
  for (const Binding &binding : loaded.bindings)
    byName[binding.linkageName] = &binding;

  dropLoadTimeLists(module);
  // What it defines is in the process already.
  for (const StringRef directive :
       drop_begin(split(module.getModuleInlineAsm(), ".symver")))
    file.versionedImports.push_back(directive.split(',').first.trim().str());
  module.setModuleInlineAsm("");
  module.setPICLevel(PICLevel::BigPIC);
  module.setModuleFlag(Module::Max, "PIE Level",
                       ConstantAsMetadata::get(ConstantInt::get(
                           Type::getInt32Ty(module.getContext()), 0)));
  lowerNativeIntrinsics(module, byName);
  bindAliases(module, byName);
  bindIndirectFunctions(module, byName);
  SmallVector<GlobalVariable *> initialValues;
  for (const std::string &name : loaded.renewal.variables)
    initialValues.push_back(
        copyInitialValue(*module.getNamedGlobal(name), file));
  for (GlobalVariable &variable : module.globals())
    if (variable.getName() != countersSymbol &&
        variable.getName() != nullArgumentsSymbol)
      bindVariable(variable, byName.lookup(variable.getName()));
  for (GlobalVariable *copy : initialValues)
    module.insertGlobalVariable(copy);
  const SmallVector<Function *> functions(make_pointer_range(module));
  for (Function *function : functions)
    if (!function->isIntrinsic())
      bindFunction(*function, byName.lookup(function->getName()),
                   entries.contains(function->getName().str()), file);
}

void bindOwnAddresses(Module &module, const std::vector<Binding> &bindings) {
  for (const Binding &binding : bindings)
    if (Function *function = module.getFunction(binding.linkageName);
        function && !function->isDeclaration() &&
        function->hasExternalLinkage())
      useNativeAddress(*function);
}

} // namespace invivo
