// Reported lines and the domains' sites have to agree on an instruction's line.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace invivo {

/// In a function with debug info. 0 for an instruction that has no line in that
/// function's own file.
inline std::uint32_t sourceLineOf(const llvm::Instruction &instruction) {
  const llvm::DILocation *location = instruction.getDebugLoc();
  return location && location->getFile() ==
                         instruction.getFunction()->getSubprogram()->getFile()
             ? location->getLine()
             : 0;
}

} // namespace invivo
