// Records where a file's functions and globals end up, so that JIT code made
// from the unoptimised bitcode can use the process's own.
//
// Rows are made after optimisation and only for what is left, so they keep
// nothing alive that clang would have dropped. What has no row has no native
// address that the program could hold, and the JIT makes its own copy.
#pragma once

#include "capture/image/snapshot.h"
#include "capture/pass/row_groups.h"

#include <llvm/IR/ValueHandle.h>

namespace invivo {

bool isCallableFromOutside(const llvm::Function &function);

/// This file's definition even if the loader picks another, or null where the
/// linker may discard it.
llvm::Constant *ownAddress(llvm::GlobalValue &definition);

class AddressRows {
public:
  /// Before optimisation: notes the definitions, and keeps the optimiser from
  /// reshaping variables whose content the JIT will need.
  explicit AddressRows(llvm::Module &module);

  /// After optimisation: lets go of them, so that dead ones can be dropped.
  void unpin();

  /// Pads the globals, makes the rows, and returns what emitRowGroups does.
  llvm::GlobalVariable *emit(llvm::GlobalVariable &slots, bool isAssembly);

  std::vector<Binding> rows;

private:
  struct Definition {
    std::string name;
    /// Follows the optimiser's replacements.
    llvm::WeakTrackingVH value;
  };

  void add(const std::string &name, llvm::GlobalValue &value,
           std::uint64_t size = 0, std::uint64_t padding = 0);
  void addDefinitions();
  void addDeclarations(const References &references);

  llvm::Module &module;
  std::vector<Definition> definitions;
  std::vector<llvm::WeakTrackingVH> pinned;
  std::vector<RowSubject> subjects;
};

} // namespace invivo
