#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Target/TargetMachine.h>

namespace invivo {

/// What can set up the passes that emit code.
#if LLVM_VERSION_MAJOR < 20
using CodeGenerator = llvm::LLVMTargetMachine;
#else
using CodeGenerator = llvm::TargetMachine;
#endif

/// A target's name, as LLVM's functions take it.
#if LLVM_VERSION_MAJOR < 21
using TargetName = std::string;
#else
using TargetName = llvm::Triple;
#endif

inline void keepRelocations(llvm::TargetOptions &options) {
#if LLVM_VERSION_MAJOR < 19
  options.RelaxELFRelocations = false;
#else
  options.MCOptions.X86RelaxRelocations = false;
#endif
}

} // namespace invivo
