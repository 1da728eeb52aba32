#pragma once

#include <llvm/IR/Instructions.h>

namespace invivo {

/// With the values of a switch's cases, which LLVM 22 keeps apart.
inline llvm::SmallVector<const llvm::Value *>
operandsOf(const llvm::User &user) {
  const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&user);
  if (!choice)
    return llvm::SmallVector<const llvm::Value *>(user.operand_values());
  llvm::SmallVector<const llvm::Value *> all = {choice->getCondition(),
                                                choice->getDefaultDest()};
  for (const auto &one : choice->cases())
    all.append({one.getCaseValue(), one.getCaseSuccessor()});
  return all;
}

} // namespace invivo
