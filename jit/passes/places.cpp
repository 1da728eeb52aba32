// What a finding's ID is made of. It comes from the unoptimised bitcode, and
// leaves out all that depends on line numbers, folders or a template's types.
#include "jit/passes/passes.h"

#include "capture/collector/code/library_scope.h"
#include "capture/objects/file_table.h"
#include "capture/objects/source_path.h"
#include "typesys/support/llvm_versions/debug_records.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/DJB.h>

namespace invivo {
namespace {

using namespace llvm;
using Locals = DenseMap<const Value *, StringRef>;

struct LineUses {
  std::set<StringRef> names;
  /// The parts of the addresses that it writes to, where those vary.
  std::set<std::string> writes;
  /// The C library's functions that it calls through a fortified wrapper.
  std::set<StringRef> fortified;
  const DISubprogram *function = nullptr;
};

/// The name of the C library's function whose wrapper it calls, or empty.
StringRef fortifiedCallee(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  // Since glibc 2.40 some are overloads, which Clang gives the buffer's size.
  if (std::size_t size = 0; name.contains("_object_size") &&
                            name.consume_front("_ZL") &&
                            !name.consumeInteger(10, size))
    return name.take_front(size);
  return name.consume_back(".inline") ? name : "";
}

/// What an address is computed from.
struct Origins {
  /// Variables, and the positions of members.
  std::set<std::string> parts;
  bool varies = false;
  bool isKnown = true;

  void add(const Value *value, const Locals &locals, unsigned depth = 0) {
    constexpr unsigned deepest = 16;
    if (locals.contains(value) || isa<GlobalValue>(value)) {
      parts.emplace(locals.contains(value) ? locals.lookup(value)
                                           : value->getName());
      return;
    }
    if (isa<ConstantInt>(value))
      return;
    isKnown &= depth < deepest &&
               isa<GEPOperator, LoadInst, CastInst, BinaryOperator>(value);
    if (!isKnown)
      return;
    const auto *user = cast<User>(value);
    if (const auto *step = dyn_cast<GEPOperator>(value)) {
      const auto *last = dyn_cast<ConstantInt>(step->operands().end()[-1]);
      varies |= !step->hasAllConstantIndices();
      if (last &&
          (isa<Constant>(step) || step->getSourceElementType()->isStructTy()))
        parts.insert("." + std::to_string(last->getLimitedValue()));
    }
    // Only in the likes of `*out++` is a loaded pointer used twice.
    varies |= depth == 0 && isa<LoadInst>(value) && value->hasNUsesOrMore(2);
    for (const Value *operand : user->operands())
      add(operand, locals, depth + 1);
  }
};

void addWrite(const Instruction &instruction, const Locals &locals,
              LineUses &uses) {
  Origins origins;
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    origins.add(store->getPointerOperand(), locals);
  else if (const auto *copy = dyn_cast<MemIntrinsic>(&instruction))
    origins.add(copy->getRawDest(), locals);
  else if (fortifiedCallee(instruction).starts_with("mem"))
    origins.add(instruction.getOperand(0), locals);
  if (origins.isKnown && origins.varies)
    uses.writes.merge(origins.parts);
}

/// The variable that it reads or writes, or the function of this file that it
/// calls.
StringRef nameUsedBy(const Instruction &instruction, const Locals &locals) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Value *used = call ? call->getCalledOperand()
                           : getLoadStorePointerOperand(&instruction);
  if (!isa_and_nonnull<GlobalValue>(used))
    return locals.lookup(used);
  const StringRef name = used->getName();
  // With optimisation, the C library's headers turn some calls into others.
  if (!fortifiedCallee(instruction).empty())
    return "";
  // A mangled name holds types.
  if (name.starts_with("_Z"))
    return "C++";
  return call && cast<GlobalValue>(used)->isDeclarationForLinker()
             ? ""
             : name.split('.').first;
}

void addNames(const Function &function, std::map<unsigned, LineUses> &byLine) {
  Locals locals;
  for (const Instruction &instruction : instructions(function))
    for (const VariableRecord &record : variablesAt(instruction))
      if (const Value *home = record.getAddress())
        locals[home] = record.getVariable()->getName();
  for (const Instruction &instruction : instructions(function)) {
    const DILocation *location = instruction.getDebugLoc();
    if (!location || location->getLine() == 0 ||
        location->getFile() != function.getSubprogram()->getFile())
      continue;
    if (const StringRef name = nameUsedBy(instruction, locals);
        !name.empty() && !name.starts_with("__"))
      byLine[location->getLine()].names.insert(name);
    else if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
      byLine.try_emplace(location->getLine());
    if (const auto line = byLine.find(location->getLine());
        line != byLine.end()) {
      addWrite(instruction, locals, line->second);
      line->second.function = function.getSubprogram();
      if (const StringRef name = fortifiedCallee(instruction); !name.empty())
        line->second.fortified.insert(name);
    }
  }
}

/// A mark is the names on a line, and how many earlier lines of functions of
/// that name have the same.
void markLines(const Module &module, CompiledFile &file) {
  std::map<const DIFile *, std::map<StringRef, std::map<unsigned, LineUses>>>
      uses;
  for (const Function &function : module)
    if (const DISubprogram *source = function.getSubprogram();
        source && !function.isDeclaration())
      addNames(function,
               uses[source->getFile()][source->getName().split('<').first]);
  for (const auto &[source, functions] : uses) {
    const std::string path = sourcePath(source);
    if (isStandardHeader(path))
      continue;
    std::vector<CompiledFile::LineMark> &marks = file.lineMarks[path];
    for (const auto &[function, lines] : functions) {
      std::map<std::string, unsigned> counts;
      std::map<std::string, unsigned> fortifiedCounts;
      std::map<StringRef, std::set<unsigned>> overloads;
      for (const auto &[line, used] : lines) {
        const auto markOf = [](const std::set<StringRef> &names, auto &seen) {
          const std::string text = join(names, " ");
          return djbHash(text + ' ' + std::to_string(seen[text]++));
        };
        std::set<StringRef> all = used.fortified;
        all.insert(used.names.begin(), used.names.end());
        std::set<unsigned> &starts =
            overloads[used.function->getScope()->getName()];
        starts.insert(used.function->getLine());
        marks.push_back(
            {line, markOf(used.names, counts),
             used.writes.empty() ? 0 : djbHash(join(used.writes, " ")),
             markOf(all, fortifiedCounts),
             static_cast<std::uint32_t>(starts.size() - 1)});
      }
    }
    std::ranges::sort(marks, {}, [](const CompiledFile::LineMark &one) {
      return std::pair(one.line, one.mark);
    });
  }
}

/// A call through a pointer may go to any function of its type whose address is
/// taken.
void addIndirectCalls(Module &module, CallGraph &graph) {
  DenseMap<const FunctionType *, SmallVector<CallGraphNode *>> targets;
  for (const Function &function : module)
    if (!function.isDeclarationForLinker() && function.hasAddressTaken())
      targets[function.getFunctionType()].push_back(graph[&function]);
  for (const Function &function : module) {
    SmallPtrSet<const FunctionType *, 4> types;
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction);
          call && call->isIndirectCall() &&
          types.insert(call->getFunctionType()).second)
        for (CallGraphNode *target : targets[call->getFunctionType()])
          graph[&function]->addCalledFunction(nullptr, target);
  }
}

void findCycles(Module &module, CompiledFile &file) {
  CallGraph graph(module);
  addIndirectCalls(module, graph);
  for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    std::set<std::string> names;
    for (const CallGraphNode *node : *cycle)
      if (cycle.hasCycle() && node->getFunction())
        names.insert(node->getFunction()->getName().str());
    for (const std::string &name : names)
      file.cycles[name] = *names.begin();
  }
}

bool hasOneCaller(const Function &function) {
  if (!function.hasLocalLinkage() || function.hasAddressTaken())
    return false;
  std::set<const Function *> callers;
  for (const User *user : function.users())
    if (const auto *call = dyn_cast<CallBase>(user))
      callers.insert(call->getFunction());
  callers.erase(&function);
  return callers.size() == 1;
}

} // namespace

void markPlaces(Module &module, CompiledFile &file) {
  markLines(module, file);
  findCycles(module, file);
  for (const Function &function : module)
    if (hasOneCaller(function))
      file.helpers.push_back(function.getName().str());
  for (const Function &function : module)
    if (!function.isDeclaration() &&
        function.hasFnAttribute(Attribute::AllocSize))
      file.allocators.push_back(function.getName().str());
  for (const Function &function : module) {
    if (function.hasFnAttribute(unsanitizedAttribute))
      file.unsanitized.push_back(function.getName().str());
    if (function.hasFnAttribute(meantUnsetAttribute))
      file.usersOfUnset.push_back(function.getName().str());
  }
}

} // namespace invivo
