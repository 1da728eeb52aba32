// Tells a debugger of the linked code, through gdb's interface for JITs.
#pragma once

#include "jit/linker/link.h"

namespace invivo {

void showToDebugger(const std::vector<CompiledFile> &files,
                    const LinkedFiles &linked);

} // namespace invivo
