// Puts the two steps of a FileRecord into clang's pipeline.
#include "capture/pass/file_record.h"
#include "typesys/support/llvm_versions/pass_plugin.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

namespace invivo {
namespace {

using namespace llvm;
using SharedRecord = std::shared_ptr<std::optional<FileRecord>>;

struct BeginRecord : PassInfoMixin<BeginRecord> {
  SharedRecord record;

  PreservedAnalyses run(Module &module,
                        ModuleAnalysisManager & /*analyses*/) const {
    FrontendNotes notes = takeNotes(module);
    if (FileRecord::appliesTo(module))
      record->emplace(module, std::move(notes));
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct FinishRecord : PassInfoMixin<FinishRecord> {
  SharedRecord record;
  bool isOptimising = false;

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const {
    std::optional<FileRecord> &pending = *record;
    if (!pending)
      return PreservedAnalyses::all();
    // Clang would drop dead code later on; a row would keep it.
    pending->unpin();
    if (isOptimising)
      GlobalDCEPass().run(module, analyses);
    pending->finish();
    pending.reset();
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

void registerPasses(PassBuilder &builder) {
  const auto record = std::make_shared<std::optional<FileRecord>>();
  builder.registerPipelineStartEPCallback(
      [record](ModulePassManager &passes, OptimizationLevel) {
        passes.addPass(BeginRecord{.record = record});
      });
  builder.registerOptimizerLastEPCallback([record](ModulePassManager &passes,
                                                   OptimizationLevel level,
                                                   auto... /*phase*/) {
    passes.addPass(FinishRecord{
        .record = record, .isOptimising = level != OptimizationLevel::O0});
  });
}

} // namespace
} // namespace invivo

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "invivo", "1", invivo::registerPasses};
}
