// Tells which file of a newer build stands for which of an image's.
#pragma once

#include "capture/collector/code/embedded_files.h"
#include "capture/collector/code/known_code.h"

namespace invivo::new_code {

struct Binary {
  Path path;
  std::vector<EmbeddedFile> files;

  /// Compares file names, without a library's version number.
  bool isBuildOf(const LoadedModule &module) const;
};

Result<Binary> readBinary(const Path &path);

/// One for each of the image's source files; null where it has no successor.
std::vector<const EmbeddedFile *>
matchFiles(const Image &image, const std::vector<Binary> &binaries);

} // namespace invivo::new_code
