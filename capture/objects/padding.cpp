#include "capture/objects/padding.h"
#include "capture/objects/file_table.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace invivo {

using namespace llvm;

namespace {

/// A library that is opened later has only a little room for those of the
/// initial-exec model.
bool hasRoomInThreads(const GlobalVariable &global) {
  return global.getValueType()->isAggregateType() &&
         global.getThreadLocalMode() != GlobalValue::InitialExecTLSModel;
}

bool isZeroFilled(const Constant &value) {
  return value.isNullValue() || isa<UndefValue>(value) ||
         (isa<ConstantAggregate>(value) &&
          all_of(value.operands(), [](const Use &part) {
            return isZeroFilled(*cast<Constant>(part));
          }));
}

} // namespace

PaddedGlobal padGlobal(GlobalVariable &global) {
  const std::uint64_t granule = global.isThreadLocal() ? 16 : 32;
  Module &module = *global.getParent();
  const DataLayout &layout = module.getDataLayout();
  const std::uint64_t size = layout.getTypeAllocSize(global.getValueType());
  // Programs walk named sections as arrays.
  if (global.hasSection() || global.hasImplicitSection() ||
      (global.isThreadLocal() && !hasRoomInThreads(global)) ||
      global.hasComdat() || size == 0 ||
      !(global.hasLocalLinkage() || global.hasExternalLinkage() ||
        global.hasCommonLinkage()) ||
      global.getAddressSpace() != 0 ||
      global.hasMetadata(LLVMContext::MD_type) ||
      (global.hasSanitizerMetadata() &&
       global.getSanitizerMetadata().NoAddress))
    return {&global, size, 0};

  const std::uint64_t padding =
      alignTo(size + std::clamp<std::uint64_t>(size / 4, 32, 4096), granule) -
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

PaddedGlobal addGuard(const PaddedGlobal &padded) {
  constexpr std::uint64_t largestGuard = 4096;
  GlobalVariable &global = *padded.global;
  Module &module = *global.getParent();
  const std::uint64_t size = global.getAlign().valueOrOne().value();
  if (padded.padding == 0 || size > largestGuard || global.isThreadLocal() ||
      global.hasCommonLinkage() || global.hasPrivateLinkage() ||
      !global.getValueType()->getStructElementType(0)->isAggregateType() ||
      module.getCodeModel().value_or(CodeModel::Small) != CodeModel::Small)
    return {};
  Type *pointer = PointerType::getUnqual(module.getContext());
  auto *type = ArrayType::get(pointer, size / sizeof(void *));
  auto *guard = new GlobalVariable(module, type, global.isConstant(),
                                   GlobalValue::InternalLinkage, nullptr,
                                   guardName, &global);
  guard->setAlignment(global.getAlign());
  // Content of the same kind puts it in the same kind of section.
  const Constant &content = *global.getInitializer();
  SmallVector<Constant *> words(type->getNumElements(),
                                Constant::getNullValue(pointer));
  if (content.needsDynamicRelocation())
    words.front() = guard;
  else if (!isZeroFilled(content))
    words.front() = ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(module.getContext()), 1), pointer);
  guard->setInitializer(ConstantArray::get(type, words));
  return {guard, 0, size};
}

void shareSection(GlobalVariable &guard, GlobalVariable &global) {
  for (const auto &[kind, prefix] : {std::pair{"bss-section", ".bss."},
                                     {"data-section", ".data."},
                                     {"rodata-section", ".rodata."},
                                     {"relro-section", ".data.rel.ro."}})
    for (GlobalVariable *one : {&guard, &global})
      one->addAttribute(kind,
                        (Twine(prefix) + "invivo." +
                         GlobalValue::dropLLVMManglingEscape(global.getName()))
                            .str());
}

void storeInPadding(GlobalVariable &padded, Constant &pointer) {
  const Constant *old = padded.getInitializer();
  padded.setInitializer(ConstantStruct::getAnon(
      {old->getAggregateElement(0U), old->getAggregateElement(1), &pointer},
      /*Packed=*/true));
}

} // namespace invivo
