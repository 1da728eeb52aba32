#include "jit/compiler/drivers.h"

#include "jit/passes/passes.h"
#include "typesys/support/compression.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

/// How many words of each class a call takes.
struct Shape {
  unsigned integers = 0;
  unsigned vectors = 0;
  unsigned onStack = 0;
};

Shape shapeOf(const synthesis::Driver &driver) {
  Shape shape;
  for (const synthesis::Argument &argument : driver.arguments)
    for (const auto [kind, index] : {argument.location, argument.secondHalf}) {
      const std::uint64_t size =
          argument.kind == synthesis::Argument::Kind::Record ? argument.size
                                                             : 8;
      if (kind == Location::Kind::Register)
        shape.integers = std::max(shape.integers, index + 1);
      else if (kind == Location::Kind::VectorRegister)
        shape.vectors = std::max(shape.vectors, index + 1);
      else if (kind == Location::Kind::Stack)
        // A view is two words.
        shape.onStack = std::max<unsigned>(
            shape.onStack,
            divideCeil(index + std::max<std::uint64_t>(size, 16), 8));
    }
  // Integers only go on the stack once all registers are taken.
  if (shape.onStack > 0)
    shape.integers = DriverWords().integers.size();
  return shape;
}

void addDriver(Module &module, std::size_t index, Shape shape) {
  IRBuilder<> builder(module.getContext());
  llvm::Type *word = builder.getInt64Ty();
  Function *driver = Function::Create(
      FunctionType::get(word, {builder.getPtrTy()}, false),
      GlobalValue::ExternalLinkage, driverSymbol(index), module);
  driver->setUWTableKind(UWTableKind::Async);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", driver));

  SmallVector<Value *> arguments;
  SmallVector<llvm::Type *> types;
  const auto load = [&](llvm::Type *type, std::size_t start, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      types.push_back(type);
      arguments.push_back(builder.CreateLoad(
          type, builder.CreateConstInBoundsGEP1_64(word, driver->getArg(0),
                                                   start / 8 + i)));
    }
  };
  load(word, offsetof(DriverWords, integers), shape.integers);
  load(builder.getDoubleTy(), offsetof(DriverWords, vectors), shape.vectors);
  load(word, offsetof(DriverWords, stack), shape.onStack);
  // As for variable arguments, which any other function takes as well.
  Function *callee = Function::Create(FunctionType::get(word, types, true),
                                      GlobalValue::ExternalLinkage,
                                      calleeSymbol(index), module);
  callee->addFnAttr(Attribute::NonLazyBind);
  builder.CreateRet(builder.CreateCall(callee, arguments));
}

} // namespace

std::string compileDrivers(const std::vector<synthesis::Driver> &drivers,
                           const ObjectCache &cache) {
  std::vector<Shape> shapes;
  std::string text;
  for (const synthesis::Driver &driver : drivers) {
    const Shape shape = shapes.emplace_back(shapeOf(driver));
    text +=
        fmt::format("{} {} {},", shape.integers, shape.vectors, shape.onStack);
  }
  const std::string recipe = "drivers " + contentId(text);
  const FileDescriptor claim = cache.claim(recipe);
  if (auto stored = cache.load(recipe))
    return std::move(stored->object);
  LLVMContext context;
  Module module("drivers", context);
  for (const auto [index, shape] : enumerate(shapes))
    addDriver(module, index, shape);
  CompiledFile file{.object = emitUnoptimised(module)};
  cache.store(recipe, file);
  return std::move(file.object);
}

} // namespace invivo
