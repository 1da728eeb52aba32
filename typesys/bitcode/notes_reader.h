#pragma once

#include "typesys/types/source_notes.h"

namespace llvm {
class Module;
} // namespace llvm

namespace invivo {

/// Empty for a file of an earlier release.
SourceNotes readSourceNotes(const llvm::Module &module);

} // namespace invivo
