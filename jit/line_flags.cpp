// Coverage as it is reported: by the blocks of the unoptimised bitcode, which
// do not depend on how the code is compiled for fuzzing.
#include "jit/passes.h"

#include "capture/pass/source_path.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <set>

namespace invivo {
namespace {

using namespace llvm;

std::vector<std::uint32_t> linesOf(const BasicBlock &block,
                                   const DIFile *file) {
  std::set<std::uint32_t> lines;
  for (const Instruction &instruction : block) {
    // These are placed on closing braces, which are not statements.
    const auto *branch = dyn_cast<BranchInst>(&instruction);
    if ((branch && branch->isUnconditional() && block.size() > 1) ||
        instruction.isLifetimeStartOrEnd())
      continue;
    if (const DILocation *location = instruction.getDebugLoc();
        location && location->getLine() != 0 && location->getFile() == file)
      lines.insert(location->getLine());
  }
  return {lines.begin(), lines.end()};
}

} // namespace

void addLineFlags(Module &module, CompiledFile &file) {
  std::vector<BasicBlock *> blocks;
  for (Function &function : module) {
    const DISubprogram *source = function.getSubprogram();
    if (function.isDeclaration() || !source ||
        function.hasFnAttribute(Attribute::Naked))
      continue;
    CompiledFile::FunctionLines lines{function.getName().str(),
                                      sourcePath(source->getFile())};
    for (BasicBlock &block : function) {
      lines.linesOfBlocks.push_back(linesOf(block, source->getFile()));
      blocks.push_back(&block);
    }
    file.lines.push_back(std::move(lines));
  }
  if (blocks.empty())
    return;
  file.counterCount = blocks.size();
  GlobalVariable *flags = createCounters(module, blocks.size());
  for (const auto [index, block] : enumerate(blocks)) {
    IRBuilder<> builder(block, block->getFirstNonPHIOrDbgOrAlloca());
    builder
        .CreateStore(builder.getInt8(1), builder.CreateConstInBoundsGEP1_64(
                                             builder.getInt8Ty(), flags, index))
        ->setNoSanitizeMetadata();
  }
}

} // namespace invivo
