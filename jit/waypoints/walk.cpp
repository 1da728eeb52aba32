// Takes each domain through the library's functions.
#include "capture/collector/code/library_scope.h"
#include "capture/objects/source_path.h"
#include "jit/passes/passes.h"
#include "jit/waypoints/allocators.h"
#include "jit/waypoints/options.h"
#include "jit/waypoints/sites.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

StringRef calleeOf(const Value *value) {
  const auto *call = dyn_cast<CallBase>(value);
  return call ? call->getCalledOperand()->getName() : "";
}

/// Code can go before and after it, and it is one that the source has.
bool isOrdinary(const CallBase &call) {
  return !call.isInlineAsm() && !call.isMustTailCall() &&
         !call.hasFnAttr(Attribute::ReturnsTwice) &&
         (call.getIntrinsicID() == Intrinsic::not_intrinsic ||
          isa<MemIntrinsic>(call)) &&
         !calleeOf(&call).starts_with("invivo_v1_");
}

class Marker {
public:
  Marker(Module &module, const WaypointOptions &options, CompiledFile &file)
      : options(options), file(file) {
    for (Function &function : module)
      if (!function.isDeclaration() && function.getSubprogram() &&
          !function.hasFnAttribute(Attribute::Naked))
        classify(function);
  }

  void run() {
    for (const Body &body : bodies) {
      for (std::uint32_t index = 0; index < options.domains.size(); ++index)
        markFunction(body, index);
      for (Instruction *instruction : body.instructions)
        if (calleeOf(instruction) == "invivo_v1_assume")
          markAssumption(*cast<CallBase>(instruction));
    }
  }

private:
  enum class Owner : std::uint8_t { Library, Standard, Host };

  /// A function's body as it was before any mark was added.
  struct Body {
    Function &function;
    std::string file;
    Owner owner;
    std::vector<BasicBlock *> blocks;
    std::vector<Instruction *> instructions;
  };

  void classify(Function &function) {
    const std::string path = sourcePath(function.getSubprogram()->getFile());
    const Owner owner = isStandardHeader(path) ? Owner::Standard
                        : options.isLibrary(path, function.getName().str())
                            ? Owner::Library
                            : Owner::Host;
    hasLibrary |= owner == Owner::Library;
    if (owner == Owner::Library && !isAllocatorWrapper(function))
      charged.insert(&function);
    Body &body = bodies.emplace_back(Body{function, path, owner});
    append_range(body.blocks, make_pointer_range(function));
    for (Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction);
          call ? isOrdinary(*call) || calleeOf(call).starts_with("invivo_v1_")
               : isa<CmpInst, SwitchInst>(instruction))
        body.instructions.push_back(&instruction);
  }

  bool mayAllocate(const CallBase &call) const {
    return charged.contains(call.getFunction()) && !isa<IntrinsicInst>(call) &&
           !call.onlyReadsMemory() &&
           !charged.contains(call.getCalledFunction());
  }

  void runHooks(const waypoints::Domain &domain, const Body &body,
                GroupInProgress &group) const {
    static const std::set<std::uint32_t> unchanged;
    const auto changed = options.changed.find(body.file);
    for (BasicBlock *block : body.blocks)
      visitBlock(domain, group, *block,
                 changed == options.changed.end() ? unchanged
                                                  : changed->second);
    for (Instruction *instruction : body.instructions) {
      visitComparisons(domain, group, *instruction);
      if (auto *call = dyn_cast<CallBase>(instruction);
          call && isOrdinary(*call))
        visitCall(domain, group, *call, mayAllocate(*call));
    }
  }

  static void markDeclared(const std::string &name, const Body &body,
                           GroupInProgress &group) {
    for (Instruction *instruction : body.instructions)
      if (calleeOf(instruction) == "invivo_v1_update" &&
          declaredDomainOf(calleeOf(instruction->getOperand(0))) == name)
        markDeclaredUpdate(group, *cast<CallBase>(instruction));
  }

  void markFunction(const Body &body, std::uint32_t index) {
    const WaypointOptions::Entry &domain = options.domains[index];
    GroupInProgress group{{index, body.function.getName().str(), body.file},
                          keyCount};
    if (!domain.hooks)
      markDeclared(domain.name, body, group);
    else if (body.owner != Owner::Host && hasLibrary)
      runHooks(*domain.hooks, body, group);
    if (group.keys.lines.empty())
      return;
    Marks(&*body.function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
        .enterGroup(file.keyGroups.size());
    keyCount += group.keys.lines.size();
    file.keyGroups.push_back(std::move(group.keys));
  }

  static void markAssumption(CallBase &call) {
    Marks marks(&call);
    marks.update(
        waypoints::Update::Unite,
        marks.addressIn(imports::waypointState,
                        offsetof(WaypointState, assumptions)),
        marks.CreateSelect(marks.CreateIsNotNull(call.getArgOperand(0)),
                           marks.getInt64(WaypointState::hasAssumed),
                           marks.getInt64(WaypointState::hasAssumedWrongly)));
  }

  const WaypointOptions &options;
  CompiledFile &file;
  std::vector<Body> bodies;
  /// Their calls are where the library allocates.
  SmallPtrSet<const Function *, 32> charged;
  bool hasLibrary = false;
  std::uint64_t keyCount = 0;
};

/// A pure function has marks too, maybe in another file. Its calls would be
/// merged or moved out of loops, in some flavours only.
void keepPureCalls(Module &module) {
  const MemoryEffects ofMarks = MemoryEffects::inaccessibleMemOnly();
  for (Function &function : module) {
    if (!function.isIntrinsic() && function.hasFnAttribute(Attribute::Memory))
      function.setMemoryEffects(function.getMemoryEffects() | ofMarks);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && isOrdinary(*call) &&
          call->getAttributes().hasFnAttr(Attribute::Memory))
        call->setMemoryEffects(call->getAttributes().getMemoryEffects() |
                               ofMarks);
  }
}

} // namespace

void markWaypoints(Module &module, const WaypointOptions &options,
                   CompiledFile &file) {
  Marker(module, options, file).run();
  keepPureCalls(module);
}

} // namespace invivo
