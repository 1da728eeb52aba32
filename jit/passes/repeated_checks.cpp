// Drops the check of an access where every path to it has checked the same
// bytes, and has done nothing since that could free or poison them. The ASan
// pass only sees that within one block.
#include "jit/passes/hook_calls.h"
#include "jit/passes/passes.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

bool mayPoison(const Instruction &instruction) {
  if (isCallOf(&instruction, boundsMarker))
    return false;
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return !isa<MemIntrinsic>(intrinsic) && !intrinsic->doesNotAccessMemory() &&
           intrinsic->getIntrinsicID() != Intrinsic::lifetime_start;
  // Another thread runs only where this one synchronises.
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return !call->onlyReadsMemory() &&
           !call->onlyAccessesInaccessibleMemory() &&
           !(call->hasFnAttr(Attribute::NoFree) &&
             call->hasFnAttr(Attribute::NoSync));
  return isa<AllocaInst>(instruction) || instruction.isAtomic() ||
         instruction.isVolatile();
}

class CheckedRanges {
public:
  explicit CheckedRanges(Function &function) : blocks(&function) {
    DenseMap<std::tuple<Value *, std::int64_t, std::uint64_t>, unsigned> ranges;
    const DataLayout &layout = function.getParent()->getDataLayout();
    for (Instruction &access : instructions(function)) {
      Value *pointer = getLoadStorePointerOperand(&access);
      if (!pointer || access.hasMetadata(LLVMContext::MD_nosanitize) ||
          pointer->getType()->getPointerAddressSpace() != 0)
        continue;
      APInt offset(64, 0);
      Value *base =
          pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
      const std::uint64_t size =
          layout.getTypeStoreSize(getLoadStoreType(&access));
      rangeOf[&access] =
          ranges.try_emplace({base, offset.getSExtValue(), size}, ranges.size())
              .first->second;
    }
    rangeCount = ranges.size();
  }

  void dropRepeats() {
    // Generated code can be too large for a set at each block.
    constexpr std::uint64_t mostBits = 1 << 28;
    if (rangeCount * std::distance(blocks.begin(), blocks.end()) > mostBits)
      return;
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
      for (BasicBlock *block : blocks) {
        const BitVector after = follow(*block, false);
        auto [entry, isFirst] = atEnd.try_emplace(block, after);
        hasChanged |= isFirst || std::exchange(entry->second, after) != after;
      }
    for (BasicBlock *block : blocks)
      follow(*block, true);
  }

private:
  /// A predecessor that has not been visited yet counts as checking all.
  BitVector follow(BasicBlock &block, bool drops) {
    BitVector checked(rangeCount, !block.isEntryBlock());
    for (BasicBlock *earlier : predecessors(&block))
      if (const auto found = atEnd.find(earlier); found != atEnd.end())
        checked &= found->second;
    for (Instruction &instruction : block)
      if (mayPoison(instruction)) {
        checked.reset();
      } else if (const auto range = rangeOf.find(&instruction);
                 range != rangeOf.end()) {
        if (drops && checked[range->second])
          instruction.setNoSanitizeMetadata();
        checked.set(range->second);
      }
    return checked;
  }

  ReversePostOrderTraversal<Function *> blocks;
  DenseMap<const Instruction *, unsigned> rangeOf;
  std::uint64_t rangeCount = 0;
  DenseMap<const BasicBlock *, BitVector> atEnd;
};

} // namespace

void dropRepeatedChecks(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration())
      CheckedRanges(function).dropRepeats();
}

} // namespace invivo
