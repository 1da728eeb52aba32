#include "tools/engine/planning/unreached_code.h"

namespace invivo {

void UnreachedCode::addFunctions(const Image &image) {
  for (const SourceFile &source : image.sourceFiles)
    for (const DefinedFunction &function : source.functions) {
      const auto [start, isNew] =
          starts[function.file].try_emplace(function.line, unreached.size());
      named[function.linkageName].insert(start->second);
      if (isNew)
        unreached.push_back(0);
    }
}

UnreachedCode::Reach UnreachedCode::reachOf(synthesis::Catalog &catalog,
                                            const Snapshot &snapshot) {
  if (images.insert(&catalog.image).second)
    addFunctions(catalog.image);
  std::set<std::uint32_t> reach;
  for (const std::string &name :
       catalog.program.findReached(snapshot.files[snapshot.pointFile].source,
                                   catalog.image.pointOf(snapshot).linkageName))
    if (const auto found = named.find(name); found != named.end())
      reach.insert(found->second.begin(), found->second.end());
  return {reach.begin(), reach.end()};
}

void UnreachedCode::update(const Lines &total, const Lines &reached) {
  std::ranges::fill(unreached, 0);
  for (const auto &[file, numbers] : total) {
    const auto &functions = starts[file];
    for (const std::uint32_t line : numbers)
      if (const auto next = functions.upper_bound(line);
          next != functions.begin() && !hasLine(reached, file, line))
        ++unreached[std::prev(next)->second];
  }
}

std::uint64_t UnreachedCode::countBehind(const Reach &reach) const {
  std::uint64_t count = 0;
  for (const std::uint32_t function : reach)
    count += unreached[function];
  return count;
}

} // namespace invivo
