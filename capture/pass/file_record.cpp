#include "capture/pass/file_record.h"

#include "capture/objects/file_table.h"
#include "capture/objects/manifest.h"
#include "capture/objects/source_path.h"
#include "capture/pass/entry_check.h"
#include "capture/pass/sanitizer_calls.h"
#include "typesys/support/compression.h"

#include <cereal/types/optional.hpp>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace invivo {
namespace {

using namespace llvm;

constexpr const char *recordedMark = "invivo.recorded";

std::string saveBitcode(Module &module, const FrontendNotes &notes) {
  module.getOrInsertNamedMetadata(recordedMark);
  // Rows go by name.
  for (GlobalValue &value : module.global_values())
    if (!value.hasName())
      value.setName("__unnamed");
  for (const std::string &name : notes.unsanitized) {
    if (Function *function = module.getFunction(name))
      function->addFnAttr(unsanitizedAttribute);
    if (GlobalVariable *variable = module.getNamedGlobal(name)) {
      GlobalValue::SanitizerMetadata metadata;
      metadata.NoAddress = true;
      variable->setSanitizerMetadata(metadata);
    }
  }
  for (const auto &[attribute, names] : notes.exempt)
    for (const std::string &name : names)
      if (Function *function = module.getFunction(name))
        function->addFnAttr(attribute);
  std::string bytes;
  raw_string_ostream stream(bytes);
  WriteBitcodeToFile(module, stream);
  return Annexed{compress(bytes), compress(toBytes(notes.source))}.bytes();
}

void keepRequestedDebugInfo(Module &module, const FrontendNotes &notes) {
  if (notes.requested == FrontendNotes::DebugInfo::None)
    StripDebugInfo(module);
  else if (notes.requested == FrontendNotes::DebugInfo::Lines)
    stripNonLineTableDebugInfo(module);
}

GlobalVariable *createGlobal(Module &module, const Twine &name, Constant *value,
                             bool isConstant) {
  auto *global = new GlobalVariable(module, value->getType(), isConstant,
                                    GlobalValue::InternalLinkage, value,
                                    "__invivo_" + name);
  global->setAlignment(Align(8));
  return global;
}

GlobalVariable *createZeros(Module &module, const Twine &name,
                            std::size_t size) {
  Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), size);
  return createGlobal(module, name, Constant::getNullValue(type), false);
}

/// Makes `if (hook) hook(table);`.
Function *createHookCall(Module &module, StringRef hookName, Constant *table) {
  LLVMContext &context = module.getContext();
  IRBuilder<> builder(context);
  Function *hook = Function::Create(
      FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      GlobalValue::ExternalWeakLinkage, hookName, module);
  // Through the GOT, or the linker of a fixed-address program settles on null.
  hook->addFnAttr(Attribute::NonLazyBind);
  Function *caller = Function::createWithDefaultAttr(
      FunctionType::get(builder.getVoidTy(), false),
      GlobalValue::InternalLinkage, 0, hookName + "_call", &module);
  caller->addFnAttr(Attribute::NoUnwind);
  // Apart from the file's code, which the linker may then drop.
  caller->setSection(".text.startup");
  builder.SetInsertPoint(BasicBlock::Create(context, "", caller));
  auto *present = BasicBlock::Create(context, "", caller);
  auto *done = BasicBlock::Create(context, "", caller);
  builder.CreateCondBr(builder.CreateIsNotNull(hook), present, done);
  builder.SetInsertPoint(present);
  builder.CreateCall(hook, table);
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  builder.CreateRetVoid();
  return caller;
}

} // namespace

bool FileRecord::appliesTo(const Module &module) {
  const Triple target(module.getTargetTriple());
  return target.getArch() == Triple::x86_64 && target.isOSLinux() &&
         !target.isX32() && !module.getNamedMetadata(recordedMark);
}

FileRecord::FileRecord(Module &module, FrontendNotes frontendNotes)
    : module(module), notes(std::move(frontendNotes)),
      bitcode(saveBitcode(module, notes)),
      path(module.debug_compile_units().empty()
               ? module.getSourceFileName()
               : sourcePath(module.debug_compile_units_begin()->getFile())),
      rows(module) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    const DISubprogram *source = function.getSubprogram();
    functions.push_back(
        {.linkageName = function.getName().str(),
         .file = source ? sourcePath(source->getFile()) : path,
         .line = source ? source->getLine() : 0,
         .isLocal = function.hasLocalLinkage(),
         .isSystemV = function.getCallingConv() == CallingConv::C});
    bodies.emplace_back(&function);
  }
  slots =
      createZeros(module, "slots", (functions.size() + 1) * sizeof(Address));
  control = createZeros(module, "control", sizeof(SlotControl));
  // Until the table refers to them, they look like constant zeros.
  appendToCompilerUsed(module, {slots, control});
  for (std::size_t i = 0; i < functions.size(); ++i)
    if (needsEarlyCheck(*cast<Function>(bodies[i])))
      addCheck(i, DefinedFunction::Check::EveryCall);
  standInForSanitizerCalls(module);
  keepRequestedDebugInfo(module, notes);
}

void FileRecord::addCheck(std::size_t index, DefinedFunction::Check kind) {
  IRBuilder<> builder(module.getContext());
  insertEntryCheck(*cast<Function>(bodies[index]),
                   cast<Constant>(builder.CreateConstInBoundsGEP1_64(
                       builder.getPtrTy(), slots, index)),
                   control);
  functions[index].check = kind;
}

GlobalVariable *FileRecord::createTable() {
  LLVMContext &context = module.getContext();
  IRBuilder<> builder(context);
  const auto blob = [&](const Twine &name, StringRef bytes) {
    return createGlobal(module, name,
                        ConstantDataArray::getString(context, bytes, false),
                        true);
  };
  GlobalVariable *keptRows = rows.emit(*slots, notes.isAssembly);
  const std::string manifest =
      compress(toBytes(Manifest{path, functions, rows.rows}));
  // The fields of FileTable. Writable data needs no relocation of text.
  return createGlobal(
      module, "table",
      ConstantStruct::getAnon(
          {builder.getInt64(fileTableVersion), builder.getInt64(0),
           blob("manifest", manifest), builder.getInt64(manifest.size()),
           blob("bitcode", bitcode), builder.getInt64(bitcode.size()), slots,
           control, keptRows}),
      false);
}

void FileRecord::finish() {
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const auto *body = dyn_cast_or_null<Function>(&*bodies[i]);
    if (body && functions[i].check == DefinedFunction::Check::None &&
        needsLateCheck(*body))
      addCheck(i, DefinedFunction::Check::Entry);
  }
  GlobalVariable *table = createTable();
  removeFromUsedLists(module, [&](Constant *entry) {
    return entry == slots || entry == control;
  });
  // Before the program's own constructors, which may call a point.
  constexpr int priority = 1;
  appendToGlobalCtors(
      module, createHookCall(module, INVIVO_REGISTER_SYMBOL, table), priority);
  appendToGlobalDtors(module,
                      createHookCall(module, INVIVO_UNREGISTER_SYMBOL, table),
                      priority);
}

} // namespace invivo
