#include "typesys/bitcode/parameters.h"
#include "typesys/support/llvm_versions/debug_records.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

/// Clang has already split and coerced aggregates, so what is left of the
/// System V convention is to deal out registers and stack slots in order.
Result<std::vector<Location>> locateArguments(const Function &function) {
  constexpr unsigned integerRegisters = 6;
  constexpr unsigned vectorRegisters = 8;
  const DataLayout &layout = function.getParent()->getDataLayout();
  std::vector<Location> locations;
  unsigned integers = 0;
  unsigned vectors = 0;
  std::uint32_t stack = 0;
  const auto push = [&](llvm::Type *type, Align alignment) {
    stack = alignTo(stack, std::max(alignment, Align(8)));
    locations.push_back({Location::Kind::Stack, stack});
    stack += alignTo(layout.getTypeAllocSize(type), 8);
  };
  for (const Argument &argument : function.args()) {
    llvm::Type *type = argument.getType();
    const unsigned words = divideCeil(layout.getTypeAllocSize(type), 8);
    if (type->isVectorTy() && words > 2)
      return fail("it takes a vector wider than 128 bits, which a snapshot "
                  "does not hold; choose a function that calls it");
    if (argument.hasByValAttr()) {
      push(argument.getParamByValType(), argument.getParamAlign().valueOrOne());
    } else if (type->isIntOrPtrTy() && integers + words <= integerRegisters) {
      locations.push_back({Location::Kind::Register, integers});
      integers += words;
    } else if (!type->isIntOrPtrTy() && !type->isX86_FP80Ty() &&
               vectors < vectorRegisters) {
      locations.push_back({Location::Kind::VectorRegister, vectors++});
    } else {
      push(type, layout.getABITypeAlign(type));
    }
  }
  return locations;
}

/// Unoptimised code spills each argument to its variable's home. A struct in
/// registers comes in parts, and may go through a temporary. By offset.
std::map<std::int64_t, Argument *> argumentsSpilledTo(Function &function,
                                                      Value *home) {
  std::map<std::int64_t, Argument *> parts;
  if (auto *argument = dyn_cast_or_null<Argument>(home))
    return {{0, argument}};
  for (Instruction &instruction : function.getEntryBlock()) {
    if (instruction.getDebugLoc())
      continue;
    if (auto *copy = dyn_cast<MemCpyInst>(&instruction);
        copy && copy->getDest() == home && parts.empty())
      return argumentsSpilledTo(function, copy->getSource());
    auto *store = dyn_cast<StoreInst>(&instruction);
    APInt offset(64, 0);
    if (!store ||
        store->getPointerOperand()->stripAndAccumulateConstantOffsets(
            function.getParent()->getDataLayout(), offset, true) != home)
      continue;
    Value *value = store->getValueOperand();
    // An old-style definition gets a float as a double, which is not modelled.
    if (isa<ZExtInst, TruncInst, BitCastInst>(value))
      value = cast<CastInst>(value)->getOperand(0);
    if (auto *argument = dyn_cast<Argument>(value))
      parts.emplace(offset.getSExtValue(), argument);
  }
  return parts;
}

} // namespace

Result<std::vector<DeclaredParameter>> findParameters(Function &function) {
  if (!function.getSubprogram())
    return fail("it has no debug info; remove its nodebug attribute, or "
                "compile it from source with invivo-cc");
  std::map<unsigned, VariableRecord *> records;
  for (Instruction &instruction : instructions(function))
    for (VariableRecord &record : variablesAt(instruction))
      if (record.getVariable()->isParameter())
        records.emplace(record.getVariable()->getArg(), &record);

  const std::vector<Location> locations = INVIVO_TRY(locateArguments(function));
  std::vector<DeclaredParameter> parameters;
  for (const auto &[position, record] : records) {
    const DILocalVariable *variable = record->getVariable();
    DeclaredParameter declared{{variable->getName().str()},
                               variable->getType()};
    Parameter &parameter = declared.parameter;
    if (parameter.name.empty())
      parameter.name = fmt::format("${}", position);
    for (const auto &[offset, argument] :
         argumentsSpilledTo(function, record->getAddress())) {
      (offset == 0 ? parameter.location : parameter.secondHalf) =
          locations[argument->getArgNo()];
      if (offset == 0)
        declared.argument = argument;
    }
    parameter.isIndirect = declared.argument &&
                           !declared.argument->hasByValAttr() &&
                           (record->getAddress() == declared.argument ||
                            record->getExpression()->startsWithDeref());
    parameters.push_back(std::move(declared));
  }
  return parameters;
}

} // namespace invivo
