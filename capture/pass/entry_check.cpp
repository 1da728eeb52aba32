#include "capture/pass/entry_check.h"

#include "capture/objects/file_table.h"
#include "capture/pass/address_rows.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace invivo {
namespace {

using namespace llvm;

/// In unoptimised instructions: about an accessor or two.
constexpr unsigned tinySize = 24;

bool canHoldCheck(const Function &function) {
  return !function.isDeclaration() && !function.isPresplitCoroutine() &&
         !function.hasFnAttribute(Attribute::Naked) &&
         !function.hasFnAttribute("thunk") &&
         function.getCallingConv() != CallingConv::X86_INTR;
}

bool isStandardLibrary(StringRef name) {
  if (!name.consume_front("_Z"))
    return false;
  name = name.ltrim("ZNKVRO");
  return name.starts_with("S") || name.starts_with("9__gnu_cxx");
}

bool pointsToBytes(const DIType *type) {
  unsigned pointers = 0;
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    pointers += derived->getTag() == dwarf::DW_TAG_pointer_type ? 1 : 0;
    type = derived->getBaseType();
  }
  return pointers == 1 &&
         (!type || (type->getSizeInBits() == 8 &&
                    (isa<DIBasicType>(type) || type->getName() == "byte")));
}

bool takesBytes(const DISubprogram &source) {
  const DITypeRefArray types = source.getType()->getTypeArray();
  for (unsigned i = 1; i < types.size(); ++i)
    if (pointsToBytes(types[i]))
      return true;
  return false;
}

/// Whether it touches any memory beyond its own variables, or calls out.
bool hasEffects(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    if (const Value *pointer = getLoadStorePointerOperand(&instruction))
      return !isa<AllocaInst>(pointer);
    return instruction.mayReadOrWriteMemory() &&
           !instruction.isLifetimeStartOrEnd();
  });
}

/// The arguments as they came. In capture, the result is garbage.
CallInst *createForwardingCall(IRBuilder<> &builder, Function &function,
                               Value *target) {
  const SmallVector<Value *> arguments(make_pointer_range(function.args()));
  CallInst *call =
      builder.CreateCall(function.getFunctionType(), target, arguments);
  call->setCallingConv(function.getCallingConv());
  const auto passingOnly = [&](AttributeSet attributes) {
    AttrBuilder kept(function.getContext());
    for (const auto kind :
         {Attribute::ZExt, Attribute::SExt, Attribute::InReg, Attribute::ByVal,
          Attribute::StructRet, Attribute::Nest, Attribute::SwiftSelf,
          Attribute::SwiftError, Attribute::SwiftAsync})
      if (attributes.hasAttribute(kind))
        kept.addAttribute(attributes.getAttribute(kind));
    if (attributes.hasAttribute(Attribute::ByVal))
      kept.addAlignmentAttr(attributes.getAlignment());
    return AttributeSet::get(function.getContext(), kept);
  };
  const AttributeList original = function.getAttributes();
  SmallVector<AttributeSet> parameters;
  for (unsigned i = 0; i < function.arg_size(); ++i)
    parameters.push_back(passingOnly(original.getParamAttrs(i)));
  call->setAttributes(AttributeList::get(function.getContext(), {},
                                         passingOnly(original.getRetAttrs()),
                                         parameters));
  return call;
}

void createReturn(IRBuilder<> &builder, CallInst *call) {
  if (call->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(call);
}

/// Leaves only the fixed-size variables in the entry block.
BasicBlock *splitOffBody(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : entry)
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->isStaticAlloca())
      variables.push_back(variable);
  BasicBlock *body = entry.splitBasicBlock(entry.begin());
  for (AllocaInst *variable : variables)
    variable->moveBefore(entry, entry.getTerminator()->getIterator());
  entry.getTerminator()->eraseFromParent();
  return body;
}

} // namespace

bool needsEarlyCheck(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  // The last are the C library's fortified wrappers.
  if (!canHoldCheck(function) || !source || source->isArtificial() ||
      isStandardLibrary(function.getName()) ||
      function.getName().ends_with(".inline") ||
      (function.hasAvailableExternallyLinkage() &&
       function.hasFnAttribute(Attribute::AlwaysInline)))
    return false;
  const bool takesPointer = any_of(function.args(), [](const Argument &value) {
    return value.getType()->isPointerTy();
  });
  if (!hasEffects(function))
    return false;
  if (function.getInstructionCount() <= tinySize)
    return takesBytes(*source) ||
           (takesPointer && function.hasExternalLinkage());
  return takesPointer || function.hasExternalLinkage();
}

bool needsLateCheck(const Function &function) {
  if (!canHoldCheck(function) || function.isDeclarationForLinker())
    return false;
  // Nothing has changed how an unoptimised function is called.
  if (function.hasOptNone())
    return true;
  // A function that only returns a constant gets no test, so that link-time
  // optimisation can still fold it.
  return isCallableFromOutside(function) && function.getInstructionCount() > 1;
}

void insertEntryCheck(Function &function, Constant *slot, Constant *control) {
  LLVMContext &context = function.getContext();
  BasicBlock *body = splitOffBody(function);
  auto *armed = BasicBlock::Create(context, "", &function);
  auto *leave = BasicBlock::Create(context, "", &function);
  IRBuilder<> builder(&function.getEntryBlock());
  if (DISubprogram *source = function.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(context, source->getScopeLine(), 0, source));
  const auto field = [&](Type *type, std::size_t offset) {
    return builder.CreateLoad(
        type, builder.CreateConstGEP1_64(builder.getInt8Ty(), control, offset));
  };
  const auto isForwarding = [&] {
    return builder.CreateIsNotNull(
        field(builder.getInt8Ty(), offsetof(SlotControl, forwarding)));
  };

  Value *target = builder.CreateLoad(builder.getPtrTy(), slot);
  builder.CreateCondBr(builder.CreateIsNotNull(target), armed, body,
                       unlikelyWeights(context));
  builder.SetInsertPoint(armed);
  if (function.isVarArg()) {
    auto *ask = BasicBlock::Create(context, "", &function);
    builder.CreateCondBr(isForwarding(), leave, ask);
    builder.SetInsertPoint(ask);
    Constant *own = ownAddress(function);
    Value *divert = builder.CreateCall(
        FunctionType::get(builder.getInt8Ty(), builder.getPtrTy(), false),
        field(builder.getPtrTy(), offsetof(SlotControl, shouldDivertVariadic)),
        own ? own : &function);
    builder.CreateCondBr(builder.CreateIsNotNull(divert), leave, body);
    builder.SetInsertPoint(leave);
    CallInst *call = createForwardingCall(builder, function, target);
    call->setTailCallKind(CallInst::TCK_MustTail);
    createReturn(builder, call);
    // The jump back needs a frame of its own to replace.
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
  } else {
    CallInst *call = createForwardingCall(builder, function, target);
    builder.CreateCondBr(isForwarding(), leave, body);
    builder.SetInsertPoint(leave);
    createReturn(builder, call);
  }
  function.removeFnAttr(Attribute::Memory);
}

} // namespace invivo
