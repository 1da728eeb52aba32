// Maps debug-info parameters to IR arguments, and those to machine locations.
#include "typesys/parameter_uses.h"
#include "typesys/signature.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

namespace invivo {
namespace {

using namespace llvm;

/// A type with its typedefs and qualifiers peeled off.
struct BareType {
  const DIType *type = nullptr;
  bool isConst = false;
  bool isSize = false;
};

BareType peel(const DIType *type) {
  BareType bare;
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    const unsigned tag = derived->getTag();
    if (tag != dwarf::DW_TAG_typedef && tag != dwarf::DW_TAG_const_type &&
        tag != dwarf::DW_TAG_volatile_type &&
        tag != dwarf::DW_TAG_restrict_type)
      break;
    bare.isConst |= tag == dwarf::DW_TAG_const_type;
    bare.isSize |= derived->getName().ends_with("size_t");
    type = derived->getBaseType();
  }
  bare.type = type;
  return bare;
}

std::string spell(const DIType *type) {
  if (!type)
    return "void";
  if (!type->getName().empty())
    return type->getName().str();
  const auto *derived = dyn_cast<DIDerivedType>(type);
  if (!derived)
    return isa<DISubroutineType>(type) ? "function" : "(anonymous)";
  std::string base = spell(derived->getBaseType());
  const bool afterStar = base.ends_with('*');
  switch (derived->getTag()) {
  case dwarf::DW_TAG_pointer_type:
    return base + (afterStar ? "*" : " *");
  case dwarf::DW_TAG_reference_type:
    return base + " &";
  case dwarf::DW_TAG_rvalue_reference_type:
    return base + " &&";
  case dwarf::DW_TAG_const_type:
    return afterStar ? base : "const " + base;
  default:
    return base;
  }
}

ParameterKind pointerKind(const DIType *pointee) {
  if (!pointee)
    return ParameterKind::VoidPointer;
  if (pointee->getName() == "char")
    return ParameterKind::CharPointer;
  const bool isByte =
      pointee->getSizeInBits() == 8 &&
      (pointee->getName() == "byte" ||
       (isa<DIBasicType>(pointee) && pointee->getName().contains("char")));
  return isByte ? ParameterKind::BytePointer : ParameterKind::OtherPointer;
}

void describeType(const DIType *declared, Parameter &parameter) {
  const BareType bare = peel(declared);
  if (!bare.type)
    return;
  parameter.bits = bare.type->getSizeInBits();
  switch (bare.type->getTag()) {
  case dwarf::DW_TAG_pointer_type: {
    const BareType pointee =
        peel(cast<DIDerivedType>(bare.type)->getBaseType());
    parameter.kind = pointerKind(pointee.type);
    parameter.pointsToConst = pointee.isConst;
    break;
  }
  case dwarf::DW_TAG_reference_type:
  case dwarf::DW_TAG_rvalue_reference_type:
    parameter.kind = ParameterKind::OtherPointer;
    break;
  case dwarf::DW_TAG_enumeration_type:
    parameter.kind = ParameterKind::Choice;
    break;
  case dwarf::DW_TAG_base_type: {
    const auto *basic = cast<DIBasicType>(bare.type);
    const bool isChoice = basic->getName() == "char" ||
                          basic->getEncoding() == dwarf::DW_ATE_boolean;
    if (parameter.bits > 64 || (!isChoice && !basic->getSignedness()))
      break;
    parameter.kind = isChoice ? ParameterKind::Choice : ParameterKind::Integer;
    parameter.isSigned =
        basic->getSignedness() == DIBasicType::Signedness::Signed;
    parameter.isSizeType = bare.isSize;
    break;
  }
  default:
    break;
  }
}

/// Clang has already split and coerced aggregates, so what is left of the
/// System V convention is to deal out registers and stack slots in order.
Result<std::vector<Location>> locateArguments(const Function &function) {
  constexpr unsigned integerRegisters = 6;
  constexpr unsigned vectorRegisters = 8;
  const DataLayout &layout = function.getDataLayout();
  std::vector<Location> locations;
  unsigned integers = 0;
  unsigned vectors = 0;
  std::uint32_t stack = 0;
  const auto push = [&](Type *type, Align alignment) {
    stack = alignTo(stack, std::max(alignment, Align(8)));
    locations.push_back({Location::Kind::Stack, stack});
    stack += alignTo(layout.getTypeAllocSize(type), 8);
  };
  for (const Argument &argument : function.args()) {
    Type *type = argument.getType();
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
      locations.emplace_back();
      ++vectors;
    } else {
      push(type, layout.getABITypeAlign(type));
    }
  }
  return locations;
}

/// Unoptimised code spills each scalar argument to the variable's home.
Argument *argumentSpilledTo(Value *home) {
  if (!isa_and_nonnull<AllocaInst>(home))
    return nullptr;
  for (User *user : home->users())
    if (auto *store = dyn_cast<StoreInst>(user);
        store && store->getPointerOperand() == home &&
        store->getParent()->isEntryBlock() && !store->getDebugLoc()) {
      Value *value = store->getValueOperand();
      if (auto *converted = dyn_cast<CastInst>(value))
        value = converted->getOperand(0);
      if (auto *argument = dyn_cast<Argument>(value))
        return argument;
    }
  return nullptr;
}

void addUses(std::vector<Parameter> &parameters,
             const std::vector<Argument *> &arguments) {
  for (auto [parameter, argument] : zip(parameters, arguments)) {
    if (!parameter.mayPointToBytes())
      continue;
    parameter.isFormat = reachesFormat(*argument);
    parameter.isDestination = reachesDestination(*argument);
    for (std::size_t i = 0; i < parameters.size(); ++i)
      if (parameters[i].kind == ParameterKind::Integer &&
          boundsAccesses(*arguments[i], *argument))
        parameter.boundedBy.push_back(i);
  }
}

} // namespace

Result<Signature> readSignature(std::string_view bitcode,
                                const std::string &linkageName) {
  LLVMContext context;
  auto module = parseBitcodeFile(MemoryBufferRef(bitcode, ""), context);
  if (!module)
    return fail("its bitcode cannot be read ({}); rebuild and capture again",
                toString(module.takeError()));
  (*module)->setIsNewDbgInfoFormat(true);
  Function *function = (*module)->getFunction(linkageName);
  if (!function || !function->getSubprogram())
    return fail("it has no debug info; remove its nodebug attribute, or "
                "compile it from source with invivo-cc");

  std::map<unsigned, DbgVariableRecord *> declared;
  for (Instruction &instruction : instructions(*function))
    for (DbgVariableRecord &record :
         filterDbgVars(instruction.getDbgRecordRange()))
      if (record.getVariable()->isParameter())
        declared.emplace(record.getVariable()->getArg(), &record);

  const std::vector<Location> locations =
      INVIVO_TRY(locateArguments(*function));
  Signature signature{.isVariadic = function->isVarArg()};
  std::vector<Argument *> arguments;
  for (const auto &[position, record] : declared) {
    const DILocalVariable *variable = record->getVariable();
    Parameter parameter{.name = variable->getName().str(),
                        .typeName = spell(variable->getType())};
    if (parameter.name.empty())
      parameter.name = fmt::format("${}", position);
    Argument *argument = argumentSpilledTo(record->getAddress());
    if (argument) {
      parameter.location = locations[argument->getArgNo()];
      describeType(variable->getType(), parameter);
    }
    signature.parameters.push_back(std::move(parameter));
    arguments.push_back(argument);
  }
  addUses(signature.parameters, arguments);
  return signature;
}

} // namespace invivo
