#include "capture/pass/sanitizer_calls.h"

#include "capture/objects/file_table.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

/// Returns null unless the file needs a definition of that name. A weak
/// reference is the program's own way of doing without.
Function *replaceDeclaration(Module &module, StringRef name) {
  Function *declared = module.getFunction(name);
  if (!declared || !declared->isDeclaration() ||
      declared->hasExternalWeakLinkage())
    return nullptr;
  Function *standIn = Function::createWithDefaultAttr(
      declared->getFunctionType(), GlobalValue::InternalLinkage, 0,
      "__invivo" + name, &module);
  standIn->addFnAttr(Attribute::NoUnwind);
  BasicBlock::Create(module.getContext(), "", standIn);
  declared->replaceAllUsesWith(standIn);
  return standIn;
}

void returnZero(IRBuilder<> &builder) {
  Type *type = builder.getCurrentFunctionReturnType();
  builder.CreateRet(type->isVoidTy() ? nullptr : Constant::getNullValue(type));
}

void forwardToRuntime(Function &standIn, PoisonRequest request) {
  LLVMContext &context = standIn.getContext();
  IRBuilder<> builder(&standIn.getEntryBlock());
  auto *hook = cast<Function>(
      standIn.getParent()
          ->getOrInsertFunction(INVIVO_POISON_SYMBOL, builder.getPtrTy(),
                                builder.getInt32Ty(), builder.getPtrTy(),
                                builder.getInt64Ty())
          .getCallee());
  hook->setLinkage(GlobalValue::ExternalWeakLinkage);
  hook->addFnAttr(Attribute::NonLazyBind);
  auto *present = BasicBlock::Create(context, "", &standIn);
  auto *absent = BasicBlock::Create(context, "", &standIn);
  builder.CreateCondBr(builder.CreateIsNotNull(hook), present, absent);
  builder.SetInsertPoint(absent);
  returnZero(builder);

  builder.SetInsertPoint(present);
  Value *size =
      standIn.arg_size() > 1
          ? builder.CreateZExt(standIn.getArg(1), builder.getInt64Ty())
          : builder.getInt64(1);
  Value *found = builder.CreateCall(
      hook,
      {builder.getInt32(static_cast<std::uint32_t>(request)),
       builder.CreateBitOrPointerCast(standIn.getArg(0), builder.getPtrTy()),
       size});
  Type *result = standIn.getReturnType();
  if (result->isIntegerTy())
    builder.CreateRet(
        builder.CreateZExt(builder.CreateIsNotNull(found), result));
  else
    builder.CreateRet(result->isPointerTy() ? found : nullptr);
}

} // namespace

void standInForSanitizerCalls(Module &module) {
  if (any_of(module, [](const Function &function) {
        return function.hasFnAttribute(Attribute::SanitizeAddress);
      }))
    return;
  for (const auto &[name, request] :
       {std::pair{"__asan_poison_memory_region", PoisonRequest::Poison},
        {"__asan_unpoison_memory_region", PoisonRequest::Unpoison},
        {"__asan_region_is_poisoned", PoisonRequest::Find},
        {"__asan_address_is_poisoned", PoisonRequest::Find}})
    if (const Function *declared = module.getFunction(name);
        declared && !declared->arg_empty())
      if (Function *standIn = replaceDeclaration(module, name))
        forwardToRuntime(*standIn, request);
  for (const char *name : ignoredSanitizerCalls)
    if (Function *standIn = replaceDeclaration(module, name)) {
      IRBuilder<> builder(&standIn->getEntryBlock());
      returnZero(builder);
    }
}

} // namespace invivo
