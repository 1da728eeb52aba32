// A diff's lines, in the source files that images were built from.
#pragma once

#include "capture/image/image.h"
#include "tools/model/formats/diff_file.h"
#include "typesys/support/line_sets.h"

#include <span>

namespace invivo {

struct Change {
  Lines lines;
  /// The linkage names of the functions that start last before those.
  std::set<std::string> functions;
  /// The diff's C and C++ files that have no function in any image.
  std::vector<std::string> absentFiles;
  std::vector<std::string> notes;
};

Result<Change> locateChange(const Diff &diff, std::span<const Image> images,
                            const Path &sourceRoot);

} // namespace invivo
