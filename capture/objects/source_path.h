#pragma once

#include <string>

namespace llvm {
class DIFile;
} // namespace llvm

namespace invivo {

/// One spelling for a file, however it was included.
std::string sourcePath(const llvm::DIFile *file);

} // namespace invivo
