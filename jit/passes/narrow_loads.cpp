// Hash functions read the last bytes of a key as an aligned word and mask off
// the rest. That is harmless, so it must not look like a read past the end.
#include "jit/passes/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace invivo {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// Only an aligned word is sure to lie within one page.
bool isPlainAlignedWord(const LoadInst &load) {
  return load.isSimple() && load.getType()->isIntegerTy() &&
         !isa<AllocaInst>(load.getPointerOperand()) &&
         load.getAlign().value() * 8 >= load.getType()->getIntegerBitWidth();
}

/// The width of the mask, if the only use keeps some whole low bytes; else 0.
unsigned keptBits(LoadInst &load) {
  Value *word = &load;
  if (word->hasOneUse() && isa<ZExtInst, SExtInst>(word->user_back()))
    word = word->user_back();
  const APInt *mask = nullptr;
  if (!word->hasOneUse() ||
      !match(word->user_back(), m_c_And(m_Specific(word), m_APInt(mask))) ||
      !mask->isMask())
    return 0;
  const unsigned bits = mask->getActiveBits();
  return bits % 8 == 0 && bits < load.getType()->getIntegerBitWidth() ? bits
                                                                      : 0;
}

} // namespace

void narrowMaskedLoads(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      const unsigned bits =
          load && isPlainAlignedWord(*load) ? keptBits(*load) : 0;
      if (bits == 0)
        continue;
      IRBuilder<> builder(load);
      load->replaceAllUsesWith(builder.CreateZExt(
          builder.CreateAlignedLoad(builder.getIntNTy(bits),
                                    load->getPointerOperand(),
                                    load->getAlign()),
          load->getType()));
      load->eraseFromParent();
    }
}

} // namespace invivo
