// Joins output folders. Every part is a sum over a set, or the best by an order
// on the content, so the order of the folders and repeats do not matter.
#pragma once

#include "tools/libinvivo/new_code.h"
#include "tools/libinvivo/summary.h"

namespace invivo {

struct MergeOptions {
  std::vector<Path> folders;
  /// What it already holds is merged too.
  Path output;
  /// With none, they are where a campaign had them.
  std::vector<Path> images;
  Notify onNote;
  std::function<bool()> isCancelled;
};

Result<Summary> mergeFolders(const MergeOptions &options);

} // namespace invivo
