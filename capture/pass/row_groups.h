// Puts the rows' addresses into the object without keeping anything alive.
//
// One array would refer to every function, so that neither --gc-sections nor
// link-time optimisation could drop one, and a dead function that calls an
// undefined one would fail to link. Instead each function, variable and
// declaration has a RowGroup of its own. A definition refers to its group, and
// the group to those of all that the definition uses, so a group lives exactly
// as long as its subject. Nothing lists them: the collector finds their marks.
#pragma once

#include "capture/pass/references.h"

namespace llvm {
class Constant;
class GlobalVariable;
} // namespace llvm

namespace invivo {

struct RowSubject {
  llvm::GlobalValue *value = nullptr;
  /// As in RowAddress. A call target has neither.
  llvm::Constant *chosen = nullptr;
  llvm::Constant *own = nullptr;
  bool isPadded = false;
};

/// `subjects` are in the order of the rows. Returns the group of the variables
/// that refer to nothing, which the caller has to keep alive.
llvm::GlobalVariable *emitRowGroups(llvm::ArrayRef<RowSubject> subjects,
                                    const References &references,
                                    llvm::GlobalVariable &slots,
                                    bool isAssembly);

} // namespace invivo
