#include "capture/objects/source_path.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <filesystem>

namespace invivo {

std::string sourcePath(const llvm::DIFile *file) {
  if (!file)
    return {};
  return (std::filesystem::path(file->getDirectory().str()) /
          file->getFilename().str())
      .lexically_normal();
}

} // namespace invivo
