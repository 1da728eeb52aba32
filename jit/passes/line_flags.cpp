// Coverage as it is reported: by the blocks of the unoptimised bitcode, which
// do not depend on how the code is compiled for fuzzing.
#include "jit/passes/passes.h"

#include "capture/objects/source_path.h"
#include "jit/code/source_line.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <set>

namespace invivo {
namespace {

using namespace llvm;

std::vector<std::uint32_t> linesOf(const BasicBlock &block) {
  std::set<std::uint32_t> lines;
  for (const Instruction &instruction : block) {
    // These are placed on closing braces, which are not statements.
    const auto *branch = dyn_cast<BranchInst>(&instruction);
    if ((branch && branch->isUnconditional() && block.size() > 1) ||
        instruction.isLifetimeStartOrEnd())
      continue;
    lines.insert(sourceLineOf(instruction));
  }
  lines.erase(0);
  return {lines.begin(), lines.end()};
}

std::uint32_t branchLineOf(const BasicBlock &block) {
  const BasicBlock *before = block.getUniquePredecessor();
  const Instruction *branch = before ? before->getTerminator() : nullptr;
  return branch && isa<BranchInst, SwitchInst>(branch) &&
                 branch->getNumSuccessors() > 1
             ? sourceLineOf(*branch)
             : 0;
}

std::vector<std::string> calleesOf(const BasicBlock &block) {
  std::vector<std::string> names;
  for (const Instruction &instruction : block)
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      if (const Function *callee = call->getCalledFunction();
          callee && !callee->isIntrinsic())
        names.push_back(callee->getName().str());
  return names;
}

CompiledFile::FunctionLines describeFunction(Function &function,
                                             const DIFile *file) {
  CompiledFile::FunctionLines lines{function.getName().str(), sourcePath(file)};
  DenseMap<const BasicBlock *, std::uint32_t> positions;
  for (const auto [index, block] : enumerate(function))
    positions[&block] = index;
  const DominatorTree tree(function);
  for (const BasicBlock &block : function) {
    const DomTreeNode *node = tree.getNode(&block);
    lines.blocks.push_back(
        {linesOf(block),
         node && node->getIDom() ? positions[node->getIDom()->getBlock()] : 0,
         branchLineOf(block), calleesOf(block)});
  }
  const LoopInfo loops(tree);
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    std::set<std::uint32_t> numbers;
    for (const BasicBlock *block : loop->blocks())
      for (const Instruction &instruction : *block)
        numbers.insert(sourceLineOf(instruction));
    numbers.erase(0);
    if (!numbers.empty())
      lines.loops.push_back(
          {positions[loop->getHeader()], *numbers.begin(), *numbers.rbegin()});
  }
  return lines;
}

} // namespace

void addLineFlags(Module &module, CompiledFile &file) {
  std::vector<BasicBlock *> blocks;
  for (Function &function : module) {
    const DISubprogram *source = function.getSubprogram();
    if (function.isDeclaration() || !source ||
        function.hasFnAttribute(Attribute::Naked))
      continue;
    file.lines.push_back(describeFunction(function, source->getFile()));
    if (const auto checksum = source->getFile()->getChecksum();
        checksum && checksum->Kind == DIFile::CSK_MD5)
      file.checksums[file.lines.back().file] = checksum->Value;
    append_range(blocks, make_pointer_range(function));
  }
  if (blocks.empty())
    return;
  file.counterCount = blocks.size();
  GlobalVariable *flags = createCounters(module, blocks.size());
  Constant *entered = module.getOrInsertGlobal(
      imports::enteredFiles, Type::getInt8Ty(module.getContext()));
  for (const auto [index, block] : enumerate(blocks)) {
    IRBuilder<> builder(block, block->getFirstNonPHIOrDbgOrAlloca());
    builder
        .CreateStore(builder.getInt8(1), builder.CreateConstInBoundsGEP1_64(
                                             builder.getInt8Ty(), flags, index))
        ->setNoSanitizeMetadata();
    if (block->isEntryBlock())
      builder.CreateStore(builder.getInt8(1), entered)->setNoSanitizeMetadata();
  }
}

} // namespace invivo
