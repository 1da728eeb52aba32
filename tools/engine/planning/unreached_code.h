// How much of the library is still to be reached behind each point.
#pragma once

#include "tools/engine/planning/catalog.h"
#include "typesys/support/line_sets.h"

namespace invivo {

class UnreachedCode {
public:
  /// The functions that the snapshot's own can lead to by name.
  using Reach = std::vector<std::uint32_t>;
  Reach reachOf(synthesis::Catalog &catalog, const Snapshot &snapshot);

  /// Call it after `reachOf`.
  void update(const Lines &total, const Lines &reached);
  std::uint64_t countBehind(const Reach &reach) const;

private:
  void addFunctions(const Image &image);

  std::set<const Image *> images;
  /// These two number the functions: by file and first line, and by linkage
  /// name.
  std::map<std::string, std::map<std::uint32_t, std::uint32_t>> starts;
  std::map<std::string, std::set<std::uint32_t>, std::less<>> named;
  /// By that number.
  std::vector<std::uint64_t> unreached;
};

} // namespace invivo
