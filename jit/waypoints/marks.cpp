#include "jit/waypoints/marks.h"

#include "jit/passes/passes.h"

#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;
using waypoints::Update;

constexpr const char *enterSymbol = "invivo.enter";
constexpr const char *getSymbol = "invivo.get";
/// By Update. The optimiser could turn an argument into a variable.
constexpr std::array updateSymbols = {"invivo.set", "invivo.add",
                                      "invivo.maximize", "invivo.unite"};

template <class Lower>
void lowerAll(Module &module, StringRef name, Lower lower) {
  if (Function *mark = module.getFunction(name))
    for (User *user : make_early_inc_range(mark->users())) {
      auto &call = *cast<CallInst>(user);
      IRBuilder<> builder(&call);
      lower(call, builder);
      call.eraseFromParent();
    }
}

Value *updated(IRBuilder<> &builder, Update how, Value *address, Value *word) {
  if (how == Update::Set)
    return word;
  Value *old = builder.CreateLoad(word->getType(), address);
  return how == Update::Add ? builder.CreateAdd(old, word)
         : how == Update::Unite
             ? builder.CreateOr(old, word)
             : builder.CreateBinaryIntrinsic(Intrinsic::umax, old, word);
}

void defineKeys(Module &module, const CompiledFile &file) {
  std::uint64_t count = 0;
  for (const CompiledFile::KeyGroup &group : file.keyGroups)
    count += group.lines.size();
  GlobalVariable *declared = module.getNamedGlobal(keysSymbol);
  auto *type = ArrayType::get(Type::getInt64Ty(module.getContext()), count);
  auto *keys =
      new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                         Constant::getNullValue(type), keysSymbol);
  keys->setDSOLocal(true);
  if (!declared)
    return;
  keys->takeName(declared);
  declared->replaceAllUsesWith(keys);
  declared->eraseFromParent();
}

/// Every processor with FSGSBASE has the instruction.
void allowCountingBits(Function &function) {
  const StringRef features =
      function.getFnAttribute("target-features").getValueAsString();
  function.addFnAttr(
      "target-features",
      (features + (features.empty() ? "" : ",") + "+popcnt").str());
}

} // namespace

Value *Marks::addressIn(const char *symbol, std::uint64_t offset) {
  return CreateConstGEP1_64(
      getInt8Ty(),
      GetInsertBlock()->getModule()->getOrInsertGlobal(symbol, getInt8Ty()),
      offset);
}

CallInst *Marks::callQuietly(const char *name, Type *result,
                             ArrayRef<Value *> arguments) {
  const SmallVector<Type *> types(
      map_range(arguments, std::mem_fn(&Value::getType)));
  CallInst *call =
      CreateCall(GetInsertBlock()->getModule()->getOrInsertFunction(
                     name, FunctionType::get(result, types, false)),
                 arguments);
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  // So that the same functions are inlined as without it.
  call->addFnAttr(Attribute::get(getContext(), "call-inline-cost", "0"));
  return call;
}

void Marks::enterGroup(std::size_t index) {
  callQuietly(enterSymbol, getVoidTy(),
              {addressIn(imports::enteredGroups, index)});
}

Value *Marks::get(Value *address) {
  return callQuietly(getSymbol, getInt64Ty(), {address});
}

void Marks::update(Update how, Value *address, Value *word) {
  callQuietly(updateSymbols.at(static_cast<std::size_t>(how)), getVoidTy(),
              {address, word});
}

void lowerWaypoints(Module &module, const CompiledFile &file) {
  if (!file.keyGroups.empty())
    defineKeys(module, file);
  lowerAll(module, enterSymbol, [](CallInst &call, IRBuilder<> &builder) {
    builder.CreateStore(builder.getInt8(1), call.getArgOperand(0));
  });
  lowerAll(module, getSymbol, [](CallInst &call, IRBuilder<> &builder) {
    call.replaceAllUsesWith(
        builder.CreateLoad(call.getType(), call.getArgOperand(0)));
  });
  for (const auto [how, name] : enumerate(updateSymbols))
    lowerAll(module, name, [how = how](CallInst &call, IRBuilder<> &builder) {
      Value *address = call.getArgOperand(0);
      builder.CreateStore(updated(builder, static_cast<Update>(how), address,
                                  call.getArgOperand(1)),
                          address);
    });
  for (Function &function : module)
    if (!function.isDeclaration())
      allowCountingBits(function);
}

} // namespace invivo
