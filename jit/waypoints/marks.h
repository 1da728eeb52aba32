// What a domain does at a site is a call of a function that touches nothing of
// the program's, until the optimiser and the sanitizers are done. So the former
// is hardly hindered, and the latter have nothing to check.
#pragma once

#include "jit/code/linked_code.h"

#include <llvm/IR/IRBuilder.h>

namespace invivo {

class Marks : public llvm::IRBuilder<> {
public:
  explicit Marks(llvm::Instruction *before) : IRBuilder(before) {}

  /// Of an import, or of keysSymbol.
  llvm::Value *addressIn(const char *symbol, std::uint64_t offset);

  void enterGroup(std::size_t index);
  llvm::Value *get(llvm::Value *address);
  void update(waypoints::Update how, llvm::Value *address, llvm::Value *word);
  /// A function of the sandbox's that changes nothing of the program's.
  llvm::CallInst *callQuietly(const char *name, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> arguments);
};

} // namespace invivo
