#include "tools/model/coverage.h"

#include <algorithm>

namespace invivo {

void keepLargest(std::vector<Branch> &branches) {
  constexpr std::size_t mostBranches = 30;
  std::ranges::sort(branches, [](const Branch &one, const Branch &other) {
    return std::tie(other.guardedLines, one.file, one.line, one.target) <
           std::tie(one.guardedLines, other.file, other.line, other.target);
  });
  Lines targets;
  std::erase_if(branches, [&](const Branch &branch) {
    return !targets[branch.file].insert(branch.target).second;
  });
  branches.resize(std::min(branches.size(), mostBranches));
}

} // namespace invivo
