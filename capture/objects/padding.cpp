#include "capture/objects/padding.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace invivo {

using namespace llvm;

PaddedGlobal padGlobal(GlobalVariable &global) {
  constexpr std::uint64_t granule = 32;
  Module &module = *global.getParent();
  const DataLayout &layout = module.getDataLayout();
  const std::uint64_t size = layout.getTypeAllocSize(global.getValueType());
  // Programs walk named sections as arrays.
  if (global.hasSection() || global.hasImplicitSection() ||
      global.isThreadLocal() || global.hasComdat() || size == 0 ||
      !(global.hasLocalLinkage() || global.hasExternalLinkage() ||
        global.hasCommonLinkage()) ||
      global.getAddressSpace() != 0 ||
      global.hasMetadata(LLVMContext::MD_type) ||
      (global.hasSanitizerMetadata() &&
       global.getSanitizerMetadata().NoAddress))
    return {&global, size, 0};

  const std::uint64_t padding =
      alignTo(size + std::clamp<std::uint64_t>(size / 4, granule, 4096),
              granule) -
      size;
  LLVMContext &context = module.getContext();
  Constant *initializer = ConstantStruct::getAnon(
      {global.getInitializer(),
       Constant::getNullValue(
           ArrayType::get(Type::getInt8Ty(context), padding - sizeof(void *))),
       ConstantPointerNull::get(PointerType::getUnqual(context))},
      /*Packed=*/true);
  auto *padded =
      new GlobalVariable(module, initializer->getType(), global.isConstant(),
                         global.getLinkage(), initializer, "", &global);
  padded->copyAttributesFrom(&global);
  padded->copyMetadata(&global, 0);
  // The linker warns of a common variable that is aligned more than its
  // definition elsewhere.
  padded->setAlignment(
      std::max(layout.getPreferredAlign(&global),
               Align(global.hasCommonLinkage() ? 1 : granule)));
  // Merged with an equal constant, the padding could be that one's content.
  padded->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  padded->takeName(&global);
  global.replaceAllUsesWith(padded);
  global.eraseFromParent();
  return {padded, size, padding};
}

void storeInPadding(GlobalVariable &padded, Constant &pointer) {
  const Constant *old = padded.getInitializer();
  padded.setInitializer(ConstantStruct::getAnon(
      {old->getAggregateElement(0U), old->getAggregateElement(1), &pointer},
      /*Packed=*/true));
}

} // namespace invivo
