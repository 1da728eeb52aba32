// One file's bitcode to instrumented machine code. Safe on several threads.
#pragma once

#include "capture/image/snapshot.h"
#include "jit/compiled_file.h"
#include "typesys/support/result.h"

namespace invivo {

/// `entry` is the point's linkage name in its own file, and empty in others.
Result<CompiledFile> compileFile(const SourceFile &source,
                                 const std::vector<Binding> &bindings,
                                 const std::string &entry, CodeOptions options);

/// LLVM cannot return from some errors. `handler` gets the reason, and must end
/// the process.
void onFatalCompileError(void (*handler)(const std::string &));

} // namespace invivo
