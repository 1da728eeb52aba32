#include "tools/engine/new_code/outline.h"

#include "capture/objects/source_path.h"
#include "typesys/support/compression.h"
#include "typesys/support/llvm_versions/debug_records.h"
#include "typesys/support/llvm_versions/operands.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/MemoryBuffer.h>

namespace invivo::new_code {
namespace {

using namespace llvm;

/// Reads function by function, since LLVM spends time verifying a module that
/// it reads whole.
Result<std::unique_ptr<Module>> parse(std::string_view compressed,
                                      LLVMContext &context) {
  auto module = getOwningLazyBitcodeModule(
      MemoryBuffer::getMemBufferCopy(INVIVO_TRY(decompress(compressed))),
      context);
  if (!module)
    return fail("{}", toString(module.takeError()));
  for (Function &function : **module)
    if (llvm::Error error = function.materialize())
      return fail("{}", toString(std::move(error)));
  useDebugRecords(**module);
  return std::move(*module);
}

Symbol::Kind kindOf(const GlobalValue &value) {
  const auto *variable = dyn_cast<GlobalVariable>(&value);
  if (!variable)
    return isa<Function>(value) ? Symbol::Kind::Function : Symbol::Kind::Alias;
  if (!variable->isConstant())
    return Symbol::Kind::Variable;
  return value.hasPrivateLinkage() ? Symbol::Kind::Literal
                                   : Symbol::Kind::Constant;
}

const DIGlobalVariable *sourceOf(const GlobalValue &value) {
  SmallVector<DIGlobalVariableExpression *> described;
  if (const auto *variable = dyn_cast<GlobalVariable>(&value))
    variable->getDebugInfo(described);
  return described.empty() ? nullptr : described.front()->getVariable();
}

template <class Range> hash_code hashAll(const Range &items) {
  return hash_combine_range(items.begin(), items.end());
}

/// Hashes the code or the value of one symbol, and notes what it uses.
class Hasher {
public:
  explicit Hasher(Symbol &symbol) : symbol(symbol) {}

  /// Types are hashed by structure, since LLVM numbers the names of structs.
  static hash_code of(const llvm::Type *type) {
    hash_code hash = hash_combine(
        type->getTypeID(), type->isIntegerTy() ? type->getIntegerBitWidth() : 0,
        type->isArrayTy() ? type->getArrayNumElements() : 0,
        type->isVectorTy() ? type->getPrimitiveSizeInBits().getFixedValue() : 0,
        type->isStructTy() && cast<StructType>(type)->isPacked(),
        type->isFunctionTy() && type->isFunctionVarArg());
    for (const llvm::Type *part : type->subtypes())
      hash = hash_combine(hash, of(part));
    return hash;
  }

  hash_code of(const Value *value) {
    if (const auto local = locals.find(value); local != locals.end())
      return hash_value(local->second);
    if (const auto *global = dyn_cast<GlobalValue>(value))
      return ofGlobal(*global);
    if (const auto *number = dyn_cast<ConstantInt>(value))
      return hash_value(number->getValue());
    if (const auto *number = dyn_cast<ConstantFP>(value))
      return hash_value(number->getValueAPF().bitcastToAPInt());
    if (const auto *data = dyn_cast<ConstantDataSequential>(value))
      return hash_value(data->getRawDataValues());
    if (const auto *code = dyn_cast<InlineAsm>(value))
      return hash_combine(code->getAsmString(), code->getConstraintString());
    hash_code hash = hash_combine(value->getValueID(), of(value->getType()));
    if (const auto *user = dyn_cast<Constant>(value))
      hash = hash_combine(hash, ofOperation(*user));
    return hash;
  }

  hash_code ofOperation(const User &user) {
    hash_code hash = hash_combine(Operator::getOpcode(&user),
                                  user.getRawSubclassOptionalData());
    if (const auto *step = dyn_cast<GEPOperator>(&user))
      hash = hash_combine(hash, of(step->getSourceElementType()));
    const auto *call = dyn_cast<CallBase>(&user);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (callee && !callee->isIntrinsic())
      symbol.calls.emplace(callee->getName());
    // The file and line that an assertion passes are left out, like any source
    // position.
    const bool isAssertion = callee && callee->getName() == "__assert_fail";
    for (const auto [position, operand] : enumerate(operandsOf(user)))
      if (!isAssertion || (position != 1 && position != 2))
        hash = hash_combine(hash, of(operand));
    return hash;
  }

  hash_code ofBody(const Function &function) {
    for (const Argument &argument : function.args())
      locals.try_emplace(&argument, locals.size());
    for (const BasicBlock &block : function) {
      locals.try_emplace(&block, locals.size());
      for (const Instruction &instruction : block)
        locals.try_emplace(&instruction, locals.size());
    }
    hash_code hash = of(function.getFunctionType());
    for (const Instruction &instruction : instructions(function))
      hash = hash_combine(hash, of(instruction.getType()),
                          ofOperation(instruction), ofDetails(instruction));
    return hash;
  }

private:
  hash_code ofGlobal(const GlobalValue &global) {
    if (kindOf(global) == Symbol::Kind::Literal) {
      const auto [entry, isNew] = literals.try_emplace(&global, 0);
      if (isNew)
        entry->second = of(cast<GlobalVariable>(global).getInitializer());
      return entry->second;
    }
    const StringRef name = global.getName();
    if (!name.starts_with("llvm."))
      symbol.uses.emplace(name);
    // A static variable's linkage name changes with its function's parameters.
    if (const DIGlobalVariable *source = sourceOf(global);
        source && global.hasLocalLinkage() && name.starts_with("_Z"))
      return hash_value(source->getName());
    return hash_value(name.starts_with("__cxx_") ? name.split('.').first
                                                 : name);
  }

  /// What is not among its operands.
  hash_code ofDetails(const Instruction &instruction) {
    if (const auto *local = dyn_cast<AllocaInst>(&instruction))
      return of(local->getAllocatedType());
    if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
      return hash_value(comparison->getPredicate());
    if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
      return hashAll(part->getIndices());
    if (const auto *part = dyn_cast<InsertValueInst>(&instruction))
      return hashAll(part->getIndices());
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      return hashAll(shuffle->getShuffleMask());
    if (const auto *change = dyn_cast<AtomicRMWInst>(&instruction))
      return hash_value(change->getOperation());
    hash_code hash =
        hash_combine(instruction.isVolatile(), instruction.isAtomic());
    if (const auto *phi = dyn_cast<PHINode>(&instruction))
      for (const BasicBlock *block : phi->blocks())
        hash = hash_combine(hash, of(block));
    return hash;
  }

  Symbol &symbol;
  DenseMap<const Value *, unsigned> locals;
  std::map<const GlobalValue *, hash_code> literals;
};

/// False if it cannot be told.
bool addBytes(const Constant &value, std::uint64_t offset,
              const DataLayout &layout, InitialValue &initial) {
  const auto put = [&](StringRef bytes) {
    initial.bytes.resize(offset);
    initial.bytes += bytes;
    return true;
  };
  const auto putNumber = [&](const APInt &number) {
    return put({reinterpret_cast<const char *>(number.getRawData()),
                (number.getBitWidth() + 7) / 8});
  };
  if (value.isNullValue() || isa<UndefValue>(value))
    return true;
  if (const auto *data = dyn_cast<ConstantDataSequential>(&value))
    return put(data->getRawDataValues());
  if (const auto *number = dyn_cast<ConstantInt>(&value))
    return putNumber(number->getValue());
  if (const auto *number = dyn_cast<ConstantFP>(&value))
    return putNumber(number->getValueAPF().bitcastToAPInt());
  if (value.getType()->isPointerTy()) {
    APInt distance(64, 0);
    const auto *base = dyn_cast<GlobalValue>(
        value.stripAndAccumulateConstantOffsets(layout, distance, true));
    if (base)
      initial.addresses[offset] = base->getName();
    return base && putNumber(distance);
  }
  auto *record = dyn_cast<StructType>(value.getType());
  return isa<ConstantAggregate>(value) &&
         all_of(value.operands(), [&](const Use &part) {
           const unsigned index = part.getOperandNo();
           const std::uint64_t start =
               record ? layout.getStructLayout(record)->getElementOffset(index)
                      : index * layout.getTypeAllocSize(part->getType());
           return addBytes(*cast<Constant>(part), offset + start, layout,
                           initial);
         });
}

/// Empty outside any.
std::string functionAround(const DIScope *scope) {
  while (scope && !isa<DISubprogram>(scope))
    scope = scope->getScope();
  return scope ? scope->getName().str() : "";
}

class Outliner {
public:
  Outline read(Module &module) && {
    for (GlobalValue &value : module.global_values())
      if (!value.getName().starts_with("llvm."))
        addSymbol(value);
    if (const GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors"))
      for (const Value *entry : list->getInitializer()->operands())
        addInitialiser(*cast<Constant>(entry)->getAggregateElement(1));
    for (const Function &function : module)
      addGuards(function);
    outline.records = std::move(records).finish();
    return std::move(outline);
  }

private:
  void addSymbol(GlobalValue &value) {
    Symbol &symbol = outline.symbols[value.getName().str()] = {
        .kind = kindOf(value),
        .isDefined = !value.isDeclarationForLinker(),
        .isLocal = value.hasLocalLinkage(),
        .isWeak = value.isWeakForLinker(),
        .isThreadLocal = value.isThreadLocal()};
    if (const auto *function = dyn_cast<Function>(&value))
      addFunction(*function, symbol);
    else if (const auto *alias = dyn_cast<GlobalAlias>(&value))
      symbol.content = Hasher(symbol).of(alias->getAliasee());
    else if (auto *variable = dyn_cast<GlobalVariable>(&value);
             variable && symbol.isDefined)
      addVariable(*variable, symbol);
  }

  void addVariable(const GlobalVariable &variable, Symbol &symbol) {
    const DataLayout &layout = variable.getParent()->getDataLayout();
    symbol.size = layout.getTypeAllocSize(variable.getValueType());
    symbol.alignment = layout.getPreferredAlign(&variable).value();
    symbol.content = Hasher(symbol).of(variable.getInitializer());
    if (InitialValue initial;
        symbol.kind == Symbol::Kind::Variable &&
        addBytes(*variable.getInitializer(), 0, layout, initial))
      symbol.initial = std::move(initial);
    std::string kind;
    if (const DIGlobalVariable *source = sourceOf(variable);
        source && symbol.kind != Symbol::Kind::Literal) {
      symbol.sourceName =
          functionAround(source->getScope()) + ' ' + source->getName().str();
      kind = records.read(source->getType(), source->getName().str(),
                          symbol.records);
    }
    symbol.shape = hash_combine(symbol.size, kind, symbol.isThreadLocal);
  }

  void addFunction(const Function &function, Symbol &symbol) {
    symbol.isAddressTaken = function.hasAddressTaken();
    symbol.isOptimised = !function.hasOptNone();
    hash_code shape = Hasher::of(function.getFunctionType());
    for (const Argument &argument : function.args())
      shape = hash_combine(shape, argument.hasByValAttr(),
                           argument.hasStructRetAttr());
    symbol.shape = shape;
    if (function.isDeclaration())
      return;
    symbol.content = Hasher(symbol).ofBody(function);
    const DISubprogram *source = function.getSubprogram();
    if (!source)
      return;
    const std::string name = source->getName().str();
    const DIScope *scope = source->getScope();
    symbol.isLambda = isa_and_nonnull<DICompositeType>(scope) &&
                      scope->getName().empty() &&
                      name.starts_with("operator()");
    symbol.sourceName = functionAround(scope);
    const DITypeRefArray types = source->getType()->getTypeArray();
    for (unsigned i = 0; i < types.size(); ++i)
      symbol.shape = hash_combine(
          symbol.shape,
          records.read(types[i], name,
                       i == 0 ? symbol.records : symbol.parameterRecords));
    addPosition(symbol, source->getFile(), source->getLine(), 0);
    addPosition(symbol, source->getFile(), source->getScopeLine(), 0);
    for (const Instruction &instruction : instructions(function)) {
      if (const DILocation *at = instruction.getDebugLoc())
        addPosition(symbol, at->getFile(), at->getLine(), at->getColumn());
      for (const VariableRecord &record : variablesAt(instruction))
        records.read(record.getVariable()->getType(),
                     record.getVariable()->getName().str(), symbol.records);
    }
  }

  void addPosition(Symbol &symbol, const DIFile *file, unsigned line,
                   unsigned column) {
    const auto [entry, isNew] = files.try_emplace(file, files.size());
    if (isNew) {
      const auto checksum = file ? file->getChecksum() : std::nullopt;
      outline.files.push_back(
          {sourcePath(file), checksum && checksum->Kind == DIFile::CSK_MD5
                                 ? checksum->Value.str()
                                 : ""});
    }
    symbol.positions.push_back({entry->second, line, column});
  }

  void addGuards(const Function &function) {
    Symbol *guard = nullptr;
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const StringRef callee = call ? call->getCalledOperand()->getName() : "";
      if (callee == "__cxa_guard_acquire") {
        const StringRef name = call->getArgOperand(0)->getName();
        const auto guarded =
            outline.symbols.find(("_Z" + name.substr(4)).str());
        guard = guarded == outline.symbols.end() ? nullptr
                                                 : &outline.symbols[name.str()];
        if (guard)
          guard->sourceName = "guard " + guarded->second.sourceName;
      } else if (callee == "__cxa_guard_release") {
        guard = nullptr;
      } else if (guard) {
        Symbol unused;
        guard->content = hash_combine(guard->content,
                                      Hasher(unused).ofOperation(instruction));
      }
    }
  }

  /// Clang calls the initialisers of a file's variables from one function,
  /// which is taken apart here.
  void addInitialiser(const Constant &entry) {
    const auto *function = dyn_cast<Function>(&entry);
    if (!function || !function->getName().starts_with("_GLOBAL__")) {
      outline.initialisers.emplace_back(entry.getName());
      return;
    }
    for (const Instruction &instruction : instructions(*function))
      if (const auto *call = dyn_cast<CallBase>(&instruction))
        outline.initialisers.emplace_back(call->getCalledOperand()->getName());
  }

  Outline outline;
  RecordReader records;
  DenseMap<const DIFile *, std::uint32_t> files;
};

} // namespace

Names withCallees(const Outline &outline, Names names,
                  const std::function<bool(const std::string &)> &follows) {
  for (std::vector<std::string> open(names.begin(), names.end());
       !open.empty();) {
    const Symbol *caller = outline.definition(open.back());
    open.pop_back();
    if (caller)
      for (const std::string &callee : caller->calls)
        if (outline.definition(callee) && (!follows || follows(callee)) &&
            names.insert(callee).second)
          open.push_back(callee);
  }
  return names;
}

Result<Outline> outlineOf(std::string_view bitcode) {
  LLVMContext context;
  const std::unique_ptr<Module> module = INVIVO_TRY(parse(bitcode, context));
  return Outliner().read(*module);
}

Result<std::string> fingerprintOf(std::string_view bitcode) {
  LLVMContext context;
  const std::unique_ptr<Module> module = INVIVO_TRY(parse(bitcode, context));
  std::string bytes;
  // Reports and findings' IDs have the names of variables.
  for (const Function &function : *module)
    for (const Instruction &instruction : instructions(function))
      for (const VariableRecord &record : variablesAt(instruction))
        bytes += record.getVariable()->getName().str() + ' ';
  StripDebugInfo(*module);
  module->setSourceFileName("");
  if (llvm::Error error = module->materializeAll())
    return fail("{}", toString(std::move(error)));
  raw_string_ostream stream(bytes);
  WriteBitcodeToFile(*module, stream);
  return contentId(bytes);
}

} // namespace invivo::new_code
