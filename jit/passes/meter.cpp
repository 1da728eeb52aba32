// What executions need in order to go on past the point's return: a count of
// their work, and a way to tell that the host passed a null result, another
// kind of object or the fuzzed buffer back in.
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/branch_weights.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace invivo {
namespace {

using namespace llvm;

constexpr const char *stepSymbol = "invivo.step";

IRBuilder<> atStartOf(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  return {&entry, entry.getFirstNonPHIOrDbgOrAlloca()};
}

bool isPointer(const Argument &argument) {
  return argument.getType()->isPointerTy();
}

/// Hosts only call what other files can, and the standard library's templates
/// are nobody's interface.
bool mayBeInterface(const Function &function) {
  const StringRef name = function.getName();
  return !function.hasLocalLinkage() && any_of(function.args(), isPointer) &&
         !(name.starts_with("_Z") && name.ltrim("_ZNKVRO").starts_with("S"));
}

void noteArguments(Function &function, Value *byte, Value *object) {
  IRBuilder<> builder = atStartOf(function);
  builder
      .CreateAlignedStore(find_if(function.args(), isPointer), object, Align(1))
      ->setNoSanitizeMetadata();
  // Not just null itself: a member or a base of a null object counts too.
  Constant *firstValid =
      ConstantExpr::getIntToPtr(builder.getInt64(pageSize), builder.getPtrTy());
  Type *word = builder.getInt64Ty();
  Constant *range = function.getParent()->getOrInsertGlobal(
      imports::fuzzedRange, ArrayType::get(word, 2));
  const auto load = [&](unsigned index) {
    LoadInst *value = builder.CreateLoad(
        word, builder.CreateConstInBoundsGEP1_32(word, range, index));
    value->setNoSanitizeMetadata();
    return builder.CreateIntToPtr(value, builder.getPtrTy());
  };
  Value *begin = load(0);
  Value *end = load(1);
  Value *mask = builder.getInt8(0);
  const auto setIf = [&](Value *condition, std::uint8_t bit) {
    mask =
        builder.CreateOr(builder.CreateSelect(condition, builder.getInt8(bit),
                                              builder.getInt8(0)),
                         mask);
  };
  unsigned position = 0;
  for (Argument &argument : function.args()) {
    if (!isPointer(argument))
      continue;
    setIf(builder.CreateICmpULT(&argument, firstValid),
          1U << std::min(position++, 6U));
    setIf(builder.CreateAnd(builder.CreateICmpUGE(&argument, begin),
                            builder.CreateICmpULT(&argument, end)),
          gotFuzzedBuffer);
  }
  builder.CreateStore(mask, byte)->setNoSanitizeMetadata();
}

} // namespace

void meterCalls(Module &module, const std::vector<DefinedFunction> &functions,
                CompiledFile &file) {
  IRBuilder<> types(module.getContext());
  auto *step = cast<Function>(
      module.getOrInsertFunction(stepSymbol, types.getVoidTy()).getCallee());
  step->setOnlyAccessesInaccessibleMemory();
  step->setDoesNotThrow();
  step->setWillReturn();

  SmallVector<Function *> interface;
  for (const DefinedFunction &defined : functions) {
    Function *function = module.getFunction(defined.linkageName);
    if (!function || function->isDeclaration() ||
        function->hasFnAttribute(Attribute::Naked))
      continue;
    // The others are tiny, and all that calls them takes steps.
    if (defined.check != DefinedFunction::Check::None)
      atStartOf(*function).CreateCall(step);
    if (mayBeInterface(*function))
      interface.push_back(function);
  }
  if (interface.empty())
    return;
  auto *type = ArrayType::get(types.getInt8Ty(),
                              objectOffset(interface.size(), interface.size()));
  auto *bytes =
      new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                         Constant::getNullValue(type), nullArgumentsSymbol);
  bytes->setDSOLocal(true);
  for (const auto [index, function] : enumerate(interface)) {
    file.withNullArguments.push_back(function->getName().str());
    const auto at = [&](std::size_t offset) {
      return types.CreateConstInBoundsGEP1_64(types.getInt8Ty(), bytes, offset);
    };
    noteArguments(*function, at(index),
                  at(objectOffset(interface.size(), index)));
  }
}

void countSteps(Module &module) {
  Function *step = module.getFunction(stepSymbol);
  if (!step)
    return;
  LLVMContext &context = module.getContext();
  Type *count = Type::getInt64Ty(context);
  Constant *left = module.getOrInsertGlobal(imports::stepsLeft, count);
  const FunctionCallee stop =
      module.getOrInsertFunction(imports::outOfSteps, Type::getVoidTy(context));
  for (User *user : make_early_inc_range(step->users())) {
    auto *marker = cast<Instruction>(user);
    IRBuilder<> builder(marker);
    Value *rest =
        builder.CreateSub(builder.CreateLoad(count, left), builder.getInt64(1));
    builder.CreateStore(rest, left);
    IRBuilder<>(SplitBlockAndInsertIfThen(builder.CreateIsNeg(rest), marker,
                                          true, unlikelyWeights(context)))
        .CreateCall(stop);
    marker->eraseFromParent();
  }
}

} // namespace invivo
