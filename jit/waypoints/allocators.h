#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace invivo {

/// Whether the unoptimised function does little more than hand a size to a call
/// and return the pointer that it gets.
bool isAllocatorWrapper(const llvm::Function &function);

} // namespace invivo
