// One file's bitcode to instrumented machine code. Safe on several threads.
#pragma once

#include "capture/image/snapshot.h"
#include "jit/code/compiled_file.h"
#include "typesys/support/result.h"

#include <set>

namespace invivo {

/// `entries` are functions to export, whether native code can call them or not.
Result<CompiledFile> compileFile(const SourceFile &source,
                                 const LoadedFile &loaded,
                                 const std::set<std::string> &entries,
                                 CodeOptions options);

/// LLVM cannot return from some errors. `handler` gets the reason, and must end
/// the process.
void onFatalCompileError(void (*handler)(const std::string &));

} // namespace invivo
