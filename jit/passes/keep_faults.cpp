// The JIT optimises even what the user built with -O0, so it has to see to it
// that the faults in the source are still there to be found.
#include "jit/passes/passes.h"

#include "capture/objects/file_table.h"
#include "typesys/support/llvm_versions/debug_records.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

constexpr const char *keepSymbol = "invivo.keep";

/// Allocations would be paired off with their frees and deleted; comparisons
/// would be expanded where the fuzzer cannot see their operands; and string
/// copies would be folded on the assumption that they do not overlap.
bool mustStayACall(StringRef name) {
  return name.starts_with("_Zn") || name.starts_with("_Zd") ||
         is_contained({"malloc", "calloc",     "realloc",       "free",
                       "strdup", "strndup",    "aligned_alloc", "memalign",
                       "memcmp", "bcmp",       "strcmp",        "strncmp",
                       "strstr", "strcasecmp", "strncasecmp",   "memmem",
                       "strcpy", "stpcpy",     "strncpy",       "strcat",
                       "strncat"},
                      name);
}

void markFunction(Function &function) {
  if (function.hasOptNone()) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    // Its recursion uses stack natively, so it must not become a loop.
    function.addFnAttr("disable-tail-calls", "true");
  }
  for (const auto kind :
       {Attribute::MustProgress, Attribute::StackProtect,
        Attribute::StackProtectStrong, Attribute::StackProtectReq})
    function.removeFnAttr(kind);
  function.addFnAttr(Attribute::NullPointerIsValid);
  function.addFnAttr(Attribute::OptForFuzzing);
  function.addFnAttr("probe-stack", "inline-asm");
  function.setUWTableKind(UWTableKind::Async);
  if (!function.hasFnAttribute(unsanitizedAttribute) &&
      !function.hasFnAttribute(Attribute::Naked))
    function.addFnAttr(Attribute::SanitizeAddress);
}

/// Reports name a variable by its alloca. Only a debugger needs its record, and
/// then as a plain home, not as a series of assignments.
void nameVariables(Instruction &instruction, bool keepsVariables) {
  for (VariableRecord &record :
       make_early_inc_range(variablesAt(instruction))) {
    auto *home = dyn_cast_or_null<AllocaInst>(record.getAddress());
    if (home)
      home->setName(record.getVariable()->getName() + ".");
    if (!keepsVariables || !record.isDbgAssign())
      continue;
    if (home && instruction.getPrevNode() == home)
      declareBefore(record, *home);
    record.eraseFromParent();
  }
  if (!keepsVariables)
    dropRecords(instruction);
  instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
}

void markInstruction(Instruction &instruction) {
  // It lets a loop that does nothing be assumed to end.
  instruction.setMetadata(LLVMContext::MD_loop, nullptr);
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return;
  // Merged calls have no source line.
  if (call->doesNotReturn())
    call->addFnAttr(Attribute::NoMerge);
  if (const Function *callee = call->getCalledFunction();
      callee && mustStayACall(callee->getName())) {
    call->removeFnAttr(Attribute::Builtin);
    call->addFnAttr(Attribute::NoBuiltin);
    call->addFnAttr(Attribute::NoMerge);
  }
}

/// Whether an access may miss the object: false only if all are loads and
/// stores at constant offsets within it.
bool mayBeOverrun(const Value &pointer, std::int64_t offset, std::int64_t size,
                  const DataLayout &layout) {
  const auto misses = [&](std::uint64_t length) {
    return offset < 0 || offset > size ||
           length > static_cast<std::uint64_t>(size - offset);
  };
  return any_of(pointer.users(), [&](const User *user) {
    if (const auto *element = dyn_cast<GetElementPtrInst>(user)) {
      APInt step(64, 0);
      return !element->accumulateConstantOffset(layout, step) ||
             mayBeOverrun(*element, offset + step.getSExtValue(), size, layout);
    }
    if (const auto *copy = dyn_cast<MemIntrinsic>(user)) {
      const auto *length = dyn_cast<ConstantInt>(copy->getLength());
      return !length || misses(length->getZExtValue());
    }
    if (getLoadStorePointerOperand(user) == &pointer)
      return misses(
          layout.getTypeStoreSize(getLoadStoreType(const_cast<User *>(user))));
    return !cast<Instruction>(user)->isLifetimeStartOrEnd();
  });
}

bool holdsArray(const Type *type) {
  return type->isArrayTy() || any_of(type->subtypes(), holdsArray);
}

/// Where control leaves the blocks in which it can be used.
SmallVector<Instruction *> findEndsOfScope(AllocaInst &array) {
  const DominatorTree dominators(*array.getFunction());
  SmallVector<Instruction *> ends = {array.getNextNode()};
  SmallVector<BasicBlock *> blocks;
  dominators.getDescendants(array.getParent(), blocks);
  for (BasicBlock *block : blocks)
    if (!block->getTerminatingMustTailCall() &&
        (isa<ReturnInst>(block->getTerminator()) ||
         any_of(successors(block), [&](const BasicBlock *next) {
           return !dominators.properlyDominates(array.getParent(), next);
         })))
      ends.push_back(block->getTerminator());
  return ends;
}

/// Writes to an array that is never read would be deleted, overflow and all. A
/// call of an unknown function makes it escape, and reads it where its life
/// ends.
void keepArrayWrites(Function &function) {
  const DataLayout &layout = function.getParent()->getDataLayout();
  SmallVector<Instruction *> returns;
  for (BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()) &&
        !block.getTerminatingMustTailCall())
      returns.push_back(block.getTerminator());
  for (Instruction &instruction : instructions(function)) {
    auto *array = dyn_cast<AllocaInst>(&instruction);
    if (!array)
      continue;
    // A size that is not known here may become a constant.
    const auto size = array->getAllocationSize(layout);
    if (size &&
        (!(array->isArrayAllocation() ||
           holdsArray(array->getAllocatedType())) ||
         !mayBeOverrun(*array, 0, static_cast<std::int64_t>(*size), layout)))
      continue;
    SmallVector<Instruction *> ends;
    if (array->getParent() != &function.getEntryBlock())
      ends = findEndsOfScope(*array);
    for (User *user : array->users())
      if (auto *marker = dyn_cast<IntrinsicInst>(user);
          marker && marker->getIntrinsicID() == Intrinsic::lifetime_end)
        ends.push_back(marker);
    for (Instruction *end : ends.empty() ? returns : ends) {
      IRBuilder<> builder(end);
      builder
          .CreateCall(function.getParent()->getOrInsertFunction(
                          keepSymbol, builder.getVoidTy(), array->getType()),
                      array)
          ->setDoesNotThrow();
    }
  }
}

} // namespace

void releaseKeptArrays(Module &module) {
  if (Function *keep = module.getFunction(keepSymbol))
    for (User *call : make_early_inc_range(keep->users()))
      cast<Instruction>(call)->eraseFromParent();
}

void keepFaults(Module &module, bool keepsVariables) {
  if (isAssignmentTrackingEnabled(module))
    module.setModuleFlag(
        Module::Max, "debug-info-assignment-tracking",
        ConstantAsMetadata::get(ConstantInt::getFalse(module.getContext())));
  for (Function &function : module) {
    if (function.isDeclaration()) {
      if (mustStayACall(function.getName())) {
        function.addFnAttr(Attribute::NoBuiltin);
        function.removeFnAttr(Attribute::AllocKind);
      }
      continue;
    }
    markFunction(function);
    for (Instruction &instruction : instructions(function)) {
      nameVariables(instruction, keepsVariables);
      markInstruction(instruction);
    }
    if (function.hasFnAttribute(Attribute::SanitizeAddress) &&
        !function.isPresplitCoroutine())
      keepArrayWrites(function);
  }
}

} // namespace invivo
