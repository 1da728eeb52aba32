// An output folder for people and for other tools. It is made from the folder
// and the source files alone, with no image.
#pragma once

#include "capture/image/files.h"

#include <vector>

namespace invivo {

struct Reports {
  Path html;
  Path sarif;
  Path lcov;
  /// Neither doubtful nor accepted.
  std::size_t findings = 0;
};

/// With no `sourceRoot`, it is the campaign's.
Result<Reports> writeReports(const Path &folder, const Path &sourceRoot = {});

/// An empty one is fine.
Result<> checkSourceRoot(const Path &root);

/// The git checkout that holds the first file, or else the folder that holds
/// them all.
Path guessSourceRoot(const std::vector<Path> &files);

} // namespace invivo
