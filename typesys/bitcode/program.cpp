#include "typesys/bitcode/program.h"

#include "typesys/bitcode/conditions.h"
#include "typesys/bitcode/effects.h"
#include "typesys/bitcode/keyed_calls.h"
#include "typesys/bitcode/parameters.h"
#include "typesys/bitcode/producer.h"
#include "typesys/bitcode/uses.h"
#include "typesys/support/archive.h"
#include "typesys/support/compression.h"
#include "typesys/support/llvm_versions/debug_records.h"

#include <cereal/types/optional.hpp>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace invivo {
namespace {

using namespace llvm;

void promoteLocals(Function &function) {
  SmallVector<AllocaInst *> locals;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *local = dyn_cast<AllocaInst>(&instruction))
      if (isAllocaPromotable(local))
        locals.push_back(local);
  if (locals.empty())
    return;
  DominatorTree dominators(function);
  PromoteMemToReg(locals, dominators);
}

bool isMemoryOperation(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return getLoadStorePointerOperand(&instruction);
  const StringRef name = plainName(*call);
  return name.starts_with("mem") || name.starts_with("str");
}

/// Whether its class, if it has one, lets anyone call it.
bool isAccessible(const Function *body) {
  const DISubprogram *source = body ? body->getSubprogram() : nullptr;
  const DISubprogram *member = source ? source->getDeclaration() : nullptr;
  if (!member)
    return true;
  // Only an access other than the default is recorded.
  return member->isPublic() ||
         !(member->isPrivate() || member->isProtected() ||
           member->getScope()->getTag() == dwarf::DW_TAG_class_type);
}

} // namespace

class Program::Files {
public:
  struct File {
    /// Empty once it is loaded.
    std::string_view compressed;
    std::string bitcode;
    std::unique_ptr<Module> module;
    std::optional<Error> problem;
    SourceNotes notes;
  };

  Module *moduleOf(std::size_t index) {
    File &file = all.at(index);
    if (const std::string_view compressed = std::exchange(file.compressed, {});
        !compressed.empty())
      if (const Result<> loaded = load(file, compressed); !loaded)
        file.problem = loaded.error();
    return file.module.get();
  }

  Function *find(std::size_t file, StringRef name) {
    Module *module = moduleOf(file);
    return module ? module->getFunction(name) : nullptr;
  }

  /// Its definition, in whichever file, in SSA form; or null.
  Function *bodyOf(Function *function) {
    if (function && function->isDeclaration()) {
      const auto definer = definers.find(function->getName());
      function = definer == definers.end()
                     ? nullptr
                     : find(definer->second, function->getName());
    }
    if (!function || function->isDeclaration())
      return nullptr;
    if (parameters.contains(function))
      return function;
    if (llvm::Error error = function->materialize()) {
      consumeError(std::move(error));
      return nullptr;
    }
    useDebugRecords(*function);
    // Promotion takes away the stores that this goes by.
    parameters.emplace(function, findParameters(*function));
    promoteLocals(*function);
    return function;
  }

  struct Workload {
    std::uint64_t memoryOperations = 0;
    bool usesVariables = false;
    /// The bodies that it calls or takes the address of.
    SetVector<Function *> callees;
  };

  const Workload &workloadOf(Function &body) {
    const auto [entry, isNew] = workloads.try_emplace(&body);
    Workload &workload = entry->second;
    if (isNew)
      for (Instruction &instruction : instructions(body)) {
        workload.memoryOperations += isMemoryOperation(instruction) ? 1 : 0;
        for (Value *operand : instruction.operands()) {
          if (Function *callee = bodyOf(dyn_cast<Function>(operand)))
            workload.callees.insert(callee);
          const auto *variable =
              dyn_cast<GlobalVariable>(operand->stripInBoundsOffsets());
          workload.usesVariables |= variable && !variable->isConstant();
        }
      }
    return workload;
  }

  SetVector<Function *> reachedFrom(std::size_t file, StringRef name) {
    SetVector<Function *> reached;
    if (Function *body = bodyOf(find(file, name)))
      reached.insert(body);
    for (std::size_t i = 0; i < reached.size(); ++i)
      reached.set_union(workloadOf(*reached[i]).callees);
    return reached;
  }

  const Setters &allSetters() {
    if (setters)
      return *setters;
    setters.emplace();
    for (std::size_t file = 0; file < all.size(); ++file)
      if (Module *module = moduleOf(file))
        for (Function &function : *module)
          if (!function.isDeclaration() && !function.hasLocalLinkage() &&
              !function.hasHiddenVisibility() && bodyOf(&function) &&
              isAccessible(&function))
            addSetter(function, *setters);
    return *setters;
  }

  LLVMContext context;
  std::deque<File> all;
  StringMap<std::size_t> definers;
  std::map<Function *, Result<std::vector<DeclaredParameter>>> parameters;
  std::map<Function *, Workload> workloads;
  TypeTable types;

private:
  std::optional<Setters> setters;

  Result<> load(File &file, std::string_view compressed) {
    INVIVO_TRY(checkProducer(compressed));
    file.bitcode = INVIVO_TRY(decompress(compressed));
    auto module = getLazyBitcodeModule({file.bitcode, ""}, context);
    if (!module)
      return fail("{}", toString(module.takeError()));
    file.module = std::move(*module);
    if (const std::string_view annex = Annexed::of(compressed).annex;
        !annex.empty())
      file.notes = fromBytes<SourceNotes>(INVIVO_TRY(decompress(annex)))
                       .value_or(SourceNotes());
    return {};
  }
};

Program::Program() : files(std::make_unique<Files>()) {}
Program::~Program() = default;
Program::Program(Program &&) noexcept = default;

std::size_t Program::addFile(std::string_view compressedBitcode,
                             const std::vector<std::string> &globalFunctions) {
  for (const std::string &name : globalFunctions)
    files->definers.try_emplace(name, files->all.size());
  files->all.push_back({compressedBitcode});
  return files->all.size() - 1;
}

Result<Signature> Program::signatureOf(std::size_t file,
                                       const std::string &function) {
  Function *body = files->bodyOf(files->find(file, function));
  if (!body)
    return fail(
        "its bitcode cannot be read ({}); rebuild and capture again",
        files->all[file].problem.value_or(Error{"no definition"}).message);
  const auto declared = INVIVO_TRY(files->parameters.at(body));
  const DITypeRefArray all = body->getSubprogram()->getType()->getTypeArray();
  Signature signature{.result =
                          files->types.typeOf(all.size() ? all[0] : nullptr),
                      .isVariadic = body->isVarArg(),
                      .types = files->types.types};
  std::vector<Argument *> arguments;
  for (const DeclaredParameter &one : declared) {
    signature.parameters.push_back(one.parameter);
    signature.parameters.back().type = files->types.typeOf(one.type);
    arguments.push_back(one.argument);
  }
  findUses(signature.parameters, arguments,
           [&](Function *callee) { return files->bodyOf(callee); });
  if (const auto &all = notesOf(file).declarations;
      all.contains(function) &&
      all.at(function).parameters.size() == signature.parameters.size())
    for (auto [parameter, said] :
         zip(signature.parameters, all.at(function).parameters)) {
      Uses &uses = parameter.uses;
      uses.declared = said;
      // A string need not fill its array.
      if (said.bytes != 0 && uses.asString.empty() && uses.boundedBy.empty()) {
        uses.fixedBytes = said.bytes;
        uses.isRead |=
            parameter.type->element && parameter.type->element->isConst;
      }
    }
  return signature;
}

const SourceNotes &Program::notesOf(std::size_t file) {
  files->moduleOf(file);
  return files->all[file].notes;
}

Result<Profile> Program::profileOf(std::size_t file,
                                   const std::string &function) {
  Profile profile{INVIVO_TRY(signatureOf(file, function))};
  Function &body = *files->bodyOf(files->find(file, function));
  for (const DeclaredParameter &one : *files->parameters.at(&body))
    profile.effects.push_back(one.argument
                                  ? findEffects(*one.argument,
                                                [&](Function *callee) {
                                                  return files->bodyOf(callee);
                                                })
                                  : Effects());
  profile.type = files->types.typeOf(body.getSubprogram()->getType());
  profile.returnsInMemory = body.hasStructRetAttr();
  profile.success = findSuccess(body);
  profile.isEmpty = isa<ReturnInst>(body.getEntryBlock().front());
  profile.usesVariables =
      any_of(files->reachedFrom(file, function), [&](Function *reached) {
        return files->workloadOf(*reached).usesVariables;
      });
  profile.isInline = body.hasLinkOnceLinkage();
  profile.isHidden = body.hasHiddenVisibility();
  profile.isAccessible = isAccessible(&body);
  return profile;
}

FileUses Program::usesIn(std::size_t file) {
  FileUses uses;
  Module *module = files->moduleOf(file);
  if (!module)
    return uses;
  for (Function &function : *module)
    if (!function.isDeclaration())
      files->bodyOf(&function);
  for (Function &function : *module)
    for (const Use &use : function.materialized_uses()) {
      const auto *user = dyn_cast<Instruction>(use.getUser());
      const auto *call = dyn_cast_or_null<CallBase>(user);
      if (!isa<GlobalAlias>(use.getUser()))
        uses.references.push_back(
            {user ? user->getFunction()->getName().str() : "",
             function.getName().str(), call && call->isCallee(&use),
             user && user->getFunction()->size() == 1 &&
                 !user->getFunction()->hasLocalLinkage()});
    }
  for (const Function &function : *module)
    if (auto calls = findKeyedCalls(function);
        !calls.empty() && !function.hasLocalLinkage())
      uses.keyedCalls[function.getName().str()] = std::move(calls);
  for (const GlobalVariable &variable : module->globals()) {
    SmallVector<DIGlobalVariableExpression *, 1> sources;
    variable.getDebugInfo(sources);
    if (!sources.empty() && !variable.isConstant())
      uses.variables.push_back(
          {variable.getName().str(), sources[0]->getVariable()->getName().str(),
           files->types.typeOf(sources[0]->getVariable()->getType())});
  }
  return uses;
}

std::uint64_t Program::countMemoryOperations(std::size_t file,
                                             const std::string &function) {
  std::uint64_t count = 0;
  for (Function *body : files->reachedFrom(file, function))
    count += files->workloadOf(*body).memoryOperations;
  return count;
}

std::vector<std::string> Program::findReached(std::size_t file,
                                              const std::string &function) {
  std::vector<std::string> names;
  for (const Function *body : files->reachedFrom(file, function))
    names.push_back(body->getName().str());
  return names;
}

Condition Program::conditionAt(std::size_t file, const std::string &function,
                               std::uint32_t line, std::uint32_t target) {
  Function *body = files->bodyOf(files->find(file, function));
  return body ? findCondition(
                    *body, line, target,
                    [&]() -> const Setters & { return files->allSetters(); })
              : Condition();
}

bool Program::reachesAny(std::size_t file, const std::string &function,
                         const std::set<std::string> &names) {
  return any_of(files->reachedFrom(file, function), [&](const Function *body) {
    return names.contains(body->getName().str());
  });
}

bool Program::soonUsesAny(std::size_t file, const std::string &function,
                          const std::set<std::string> &names) {
  constexpr unsigned mostCalls = 4;
  SetVector<Function *> reached;
  if (Function *body = files->bodyOf(files->find(file, function)))
    reached.insert(body);
  std::size_t next = 0;
  for (unsigned depth = 0; depth < mostCalls; ++depth)
    for (const std::size_t end = reached.size(); next < end; ++next) {
      for (const Instruction &instruction : instructions(*reached[next]))
        for (const Value *operand : instruction.operands())
          if (isa<GlobalValue>(operand) &&
              names.contains(operand->getName().str()))
            return true;
      reached.set_union(files->workloadOf(*reached[next]).callees);
    }
  return false;
}

std::set<std::string> Program::findVariables(std::size_t file,
                                             const std::string &function) {
  std::set<std::string> names;
  for (Function *body : files->reachedFrom(file, function))
    if (body->getParent() == files->moduleOf(file))
      for (Instruction &instruction : instructions(*body))
        for (Value *operand : instruction.operands())
          if (const Value *base = operand->stripInBoundsOffsets();
              isa<GlobalVariable>(base))
            names.insert(base->getName().str());
  return names;
}

std::multimap<std::string, std::string>
Program::findOtherNames(std::size_t file) {
  std::multimap<std::string, std::string> names;
  Module *module = files->moduleOf(file);
  if (!module)
    return names;
  for (const GlobalAlias &alias : module->aliases())
    if (const GlobalObject *target = alias.getAliaseeObject())
      names.emplace(target->getName(), alias.getName());
  for (GlobalIFunc &indirect : module->ifuncs()) {
    // What the resolver names, in its code or in tables, and does not call.
    SetVector<Value *> named;
    if (Function *resolver = files->bodyOf(indirect.getResolverFunction()))
      for (Instruction &instruction : instructions(*resolver))
        if (!isa<CallBase>(instruction))
          named.insert(instruction.op_begin(), instruction.op_end());
    for (std::size_t i = 0; i < named.size(); ++i)
      if (isa<Function>(named[i]))
        names.emplace(named[i]->getName(), indirect.getName());
      else if (auto *constant = dyn_cast<Constant>(named[i]))
        named.insert(constant->op_begin(), constant->op_end());
  }
  // Clang gives the indirect function of target_clones an alias too.
  for (const auto &[function, name] : std::multimap(names))
    for (auto [alias, end] = names.equal_range(name); alias != end; ++alias)
      names.emplace(function, alias->second);
  return names;
}

std::vector<Program::CallSite> Program::listCalls(std::size_t file,
                                                  const std::string &function) {
  std::vector<CallSite> sites;
  Function *body = files->bodyOf(files->find(file, function));
  if (!body)
    return sites;
  for (const Instruction &instruction : instructions(*body)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || !call->getCalledFunction() || !call->getDebugLoc())
      continue;
    const DILocation &place = *call->getDebugLoc();
    CallSite &site = sites.emplace_back(
        call->getCalledFunction()->getName().str(), place.getLine());
    for (const Value *argument : call->args()) {
      const auto *number = dyn_cast<ConstantInt>(argument);
      site.passesLine |= number && number->equalsInt(site.line);
      StringRef text;
      site.passesFile |=
          argument->getType()->isPointerTy() &&
          getConstantStringInfo(argument, text) &&
          sys::path::filename(text) == sys::path::filename(place.getFilename());
    }
  }
  return sites;
}

bool Program::isVisible(std::size_t file, const std::string &function) {
  Function *found = files->find(file, function);
  return found && !found->hasLocalLinkage() && !found->hasHiddenVisibility() &&
         isAccessible(files->bodyOf(found));
}

std::vector<std::string> Program::findUsers(std::size_t file,
                                            const std::string &callee) {
  Module *module = files->moduleOf(file);
  GlobalValue *used = module ? module->getNamedValue(callee) : nullptr;
  if (!used)
    return {};
  for (Function &function : *used->getParent())
    if (!function.isDeclaration())
      files->bodyOf(&function);
  std::vector<std::string> names;
  bool isInTable = false;
  for (User *user : used->materialized_users())
    if (auto *instruction = dyn_cast<Instruction>(user))
      names.push_back(instruction->getFunction()->getName().str());
    else
      isInTable = used->isDeclaration();
  // Any of them may read that.
  if (isInTable)
    for (const Function &function : *used->getParent())
      if (!function.isDeclaration())
        names.push_back(function.getName().str());
  return names;
}

} // namespace invivo
