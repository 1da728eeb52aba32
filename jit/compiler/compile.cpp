#include "jit/compiler/compile.h"

#include "jit/passes/passes.h"
#include "typesys/support/compression.h"
#include "typesys/support/llvm_versions/debug_records.h"
#include "typesys/support/llvm_versions/target.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/ElimAvailExtern.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Instrumentation/AddressSanitizer.h>
#include <llvm/Transforms/Instrumentation/SanitizerCoverage.h>
#include <llvm/Transforms/Scalar/SROA.h>

#include <mutex>

namespace invivo {
namespace {

using namespace llvm;

void initializeLlvm() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  const std::array options = {
      "invivo",
      // Globals are the process's own, and were padded when it was built.
      "-asan-globals=0",
      // Without this, reading bitcode verifies all of it, which Clang has
      // already done.
      "-disable-auto-upgrade-debug-info",
      // These merge the accesses of two branches into one that has no line.
      "-sink-common-insts=false", "-hoist-common-insts=false",
      "-enable-tail-merge=false"};
  cl::ParseCommandLineOptions(options.size(), options.data());
}

std::unique_ptr<TargetMachine> createTarget(bool optimises) {
  static std::once_flag initialized;
  std::call_once(initialized, initializeLlvm);
  const TargetName triple("x86_64-unknown-linux-gnu");
  std::string error;
  TargetOptions options;
  keepRelocations(options);
  // Finding the shortest jumps takes long.
  options.MCOptions.MCRelaxAll = !optimises;
  // Running on into the next function would put the fault in the wrong place.
  options.TrapUnreachable = true;
  // Each function carries the CPU that it was compiled for.
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(
              triple, "x86-64", "", options, Reloc::PIC_, CodeModel::Small,
              optimises ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

template <class Fill>
void runPasses(Module &module, TargetMachine &target, Fill fill) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  // Copies of a loop's body are more code and more counters for the same paths.
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = false;
  tuning.CallGraphProfile = false;
  PassBuilder builder(&target, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  fill(builder).run(module, modules);
}

struct DropProvenBounds : PassInfoMixin<DropProvenBounds> {
  static PreservedAnalyses run(Function &function,
                               FunctionAnalysisManager & /*analyses*/) {
    return dropProvenBounds(function)
               ? PreservedAnalyses::allInSet<CFGAnalyses>()
               : PreservedAnalyses::all();
  }
};

ModulePassManager optimisation(PassBuilder &builder, CodeOptions options) {
  if (options.isOptimised()) {
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) {
          passes.addPass(DropProvenBounds());
        });
    return builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2);
  }
  ModulePassManager passes =
      builder.buildO0DefaultPipeline(OptimizationLevel::O0);
  passes.addPass(EliminateAvailableExternallyPass());
  passes.addPass(GlobalDCEPass());
  if (options.flavour != Flavour::Debugging)
    passes.addPass(
        createModuleToFunctionPassAdaptor(SROAPass(SROAOptions::PreserveCFG)));
  return passes;
}

ModulePassManager sanitizers(CodeOptions options) {
  ModulePassManager passes;
  AddressSanitizerOptions checks{.UseAfterScope = true,
                                 .UseAfterReturn =
                                     AsanDetectStackUseAfterReturnMode::Runtime,
                                 .InsertVersionCheck = false};
  if (options.isOptimised()) {
    SanitizerCoverageOptions coverage;
    coverage.CoverageType = SanitizerCoverageOptions::SCK_Edge;
    coverage.Inline8bitCounters = true;
    passes.addPass(SanitizerCoveragePass(coverage));
  } else {
    checks.InstrumentationWithCallsThreshold = 0;
  }
  passes.addPass(AddressSanitizerPass(checks, false, false, AsanDtorKind::None,
                                      AsanCtorKind::None));
  return passes;
}

/// From the debug info, of which reports need only functions and lines.
void dropTypes(Module &module) {
  for (DICompileUnit *unit : module.debug_compile_units()) {
    unit->replaceEnumTypes({});
    unit->replaceRetainedTypes({});
    unit->replaceGlobalVariables({});
    unit->replaceImportedEntities({});
  }
  LLVMContext &context = module.getContext();
  auto *untyped = DISubroutineType::get(context, DINode::FlagZero, 0,
                                        MDTuple::get(context, {nullptr}));
  for (const Function &function : module)
    if (DISubprogram *source = function.getSubprogram();
        source && source->isDistinct()) {
      source->replaceRetainedNodes({});
      if (!source->getDeclaration())
        source->replaceType(untyped);
    }
}

struct ErrorRecorder : DiagnosticHandler {
  explicit ErrorRecorder(std::string &errors) : stream(errors) {}

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    DiagnosticPrinterRawOStream printer(stream);
    if (diagnostic.getSeverity() == DS_Error)
      diagnostic.print(printer);
    return true;
  }

  raw_string_ostream stream;
};

/// As addPassesToEmitFile does, which cannot leave a pass out.
std::string emitObject(Module &module, TargetMachine &target,
                       bool keepsVariables) {
  auto &machine = static_cast<CodeGenerator &>(target);
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  TargetPassConfig *pipeline = machine.createPassConfig(passes);
  passes.add(pipeline);
  auto *machineModule = new MachineModuleInfoWrapperPass(&machine);
  passes.add(machineModule);
  pipeline->setDisableVerify(true);
  // With no variable to track, these still take a tenth of quick code's time.
  if (!keepsVariables)
    for (const char *pass : {&LiveDebugValuesID, &RemoveRedundantDebugValuesID})
      pipeline->disablePass(pass);
  pipeline->addISelPasses();
  pipeline->addMachinePasses();
  pipeline->setInitialized();
  machine.addAsmPrinter(passes, stream, nullptr, CodeGenFileType::ObjectFile,
                        machineModule->getMMI().getContext());
  passes.add(createFreeMachineFunctionPass());
  passes.run(module);
  return std::string(object);
}

} // namespace

Result<CompiledFile> compileFile(const SourceFile &source,
                                 const LoadedFile &loaded,
                                 const std::set<std::string> &entries,
                                 CodeOptions options) {
  const Flavour flavour = options.flavour;
  std::string errors;
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(errors));
  const std::string bitcode = INVIVO_TRY(decompress(source.bitcode));
  auto parsed = parseBitcodeFile(MemoryBufferRef(bitcode, ""), context);
  if (!parsed)
    return fail("{}", toString(parsed.takeError()));
  Module &module = **parsed;
  useDebugRecords(module);
  const auto target = createTarget(options.isOptimised());

  CompiledFile file{.flavour = flavour};
  markSparseSets(module);
  markPlaces(module, file);
  findWaysToFail(module, file);
  leaveOut(module, loaded.renewal.leftOut);
  collectWords(module, file);
  Tables tables;
  if (options.isOptimised())
    findTables(module, tables);
  if (flavour == Flavour::Quick)
    addLineFlags(module, file);
  if (options.waypoints)
    markWaypoints(module, *options.waypoints, file);
  const bool screensUndefined =
      options.isOptimised() && !options.checksUndefined;
  if (!screensUndefined)
    checkUndefined(module, options);
  if (!options.isOptimised())
    traceResults(module, entries);
  if (flavour != Flavour::Fuzzing)
    meterCalls(module, source.functions, file);
  bindModule(module, loaded, entries, file);
  checkMembers(module);
  keepFaults(module, flavour == Flavour::Debugging);
  if (options.isOptimised())
    keepDivisions(module);
  checkContainers(module, options);
  fillVariables(module, options);
  checkVectorAccesses(module);
  narrowMaskedLoads(module);
  if (flavour != Flavour::Debugging)
    dropTypes(module);
  runPasses(module, *target, [&](PassBuilder &builder) {
    return optimisation(builder, options);
  });
  bindOwnAddresses(module, loaded.bindings);
  releaseKeptArrays(module);
  settleFills(module);
  if (!options.isOptimised())
    traceDecisions(module);
  exportOwnGlobals(module, file);
  prepareForSanitizers(module);
  if (options.isOptimised()) {
    dropRepeatedChecks(module);
    findTables(module, tables);
  }
  const std::vector<Reported> comparisons =
      flavour == Flavour::Debugging ? std::vector<Reported>()
                                    : findComparisons(module, options);
  runPasses(module, *target,
            [&](PassBuilder &) { return sanitizers(options); });
  if (!options.isOptimised())
    typeLoadChecks(module);
  if (!tables.empty())
    flagTableReads(module, tables, file);
  reportComparisons(comparisons, options);
  lowerBounds(module);
  if (options.isOptimised())
    gateFills(module, options);
  if (screensUndefined)
    checkUndefined(module, options);
  countSteps(module);
  if (options.waypoints)
    lowerWaypoints(module, file);
  if (flavour != Flavour::Fuzzing)
    noteReturnedPointers(module);
  finishInstrumentation(module, file);
  file.object = emitObject(module, *target, flavour == Flavour::Debugging);
  if (!errors.empty())
    return fail("{}", errors);
  return file;
}

std::string emitUnoptimised(Module &module) {
  const auto target = createTarget(false);
  module.setTargetTriple(TargetName(target->getTargetTriple().str()));
  module.setDataLayout(target->createDataLayout());
  return emitObject(module, *target, false);
}

void onFatalCompileError(void (*handler)(const std::string &)) {
  install_fatal_error_handler(
      [](void *chosen, const char *reason, bool) {
        reinterpret_cast<decltype(handler)>(chosen)(reason);
      },
      reinterpret_cast<void *>(handler));
}

} // namespace invivo
