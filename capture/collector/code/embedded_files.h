// The source files that invivo-cc has left in a binary on disk.
#pragma once

#include "capture/objects/manifest.h"

namespace invivo {

struct EmbeddedFile : Manifest {
  /// Compressed.
  std::string bitcode;
};

/// In a program, library, archive or object.
std::vector<EmbeddedFile> findEmbeddedFiles(std::string_view bytes);

} // namespace invivo
