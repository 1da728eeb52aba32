// What each definition of an optimised module refers to: the edges that a
// linker follows to find what is live.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace llvm {
class Function;
class GlobalValue;
class Module;
} // namespace llvm

namespace invivo {

/// Not the program's own: the compiler's, a profiler's or ours.
bool isBookkeeping(const llvm::GlobalValue &value);

struct References {
  /// Has an entry for every definition.
  llvm::MapVector<llvm::GlobalValue *, llvm::SetVector<llvm::GlobalValue *>>
      from;
  /// The declarations among the targets, by how they are used.
  llvm::SetVector<llvm::GlobalValue *> addressed;
  llvm::SetVector<llvm::Function *> called;
};

References findReferences(llvm::Module &module);

} // namespace invivo
