// What a function's code shows about its pointer parameters. Callees in the
// same file are followed; the functions visited are left in SSA form.
#pragma once

namespace llvm {
class Argument;
} // namespace llvm

namespace invivo {

/// Whether `length` limits accesses through `pointer`.
bool boundsAccesses(llvm::Argument &length, llvm::Argument &pointer);

/// Whether `pointer` becomes the format of a printf or scanf.
bool reachesFormat(llvm::Argument &pointer);

/// Whether `pointer` becomes the destination of a copy or a read.
bool reachesDestination(llvm::Argument &pointer);

} // namespace invivo
