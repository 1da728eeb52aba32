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

std::vector<Branch> chooseBlockers(const std::vector<Branch> &branches,
                                   const Lines &reached) {
  constexpr std::size_t mostBlockers = 10;
  constexpr std::uint64_t fewLines = 20;
  std::vector<Branch> blockers;
  for (const Branch &branch : branches)
    if (blockers.size() < mostBlockers && branch.guardedLines >= fewLines &&
        !hasLine(reached, branch.file, branch.target))
      blockers.push_back(branch);
  return blockers;
}

} // namespace invivo
