// The check that lets capture observe a function's calls and the JIT take them:
//
//   if (p = slot) { r = p(args); if (forwarding) return r; }
//
// Put in before inlining, it sees every call, but it hides the function's
// result from the optimiser. That costs speed, and breaks programs that only
// link because `if (enabled()) missing();` folds. So small functions get theirs
// afterwards, where it only sees calls that are left.
#pragma once

namespace llvm {
class Constant;
class Function;
} // namespace llvm

namespace invivo {

/// For unoptimised IR.
bool needsEarlyCheck(const llvm::Function &function);
/// For optimised IR: whether native code can still call it in a way that
/// matters.
bool needsLateCheck(const llvm::Function &function);

/// `control` is the file's SlotControl.
void insertEntryCheck(llvm::Function &function, llvm::Constant *slot,
                      llvm::Constant *control);

} // namespace invivo
