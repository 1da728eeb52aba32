#include "capture/image/surroundings.h"

#include <sys/stat.h>

#include <filesystem>

namespace invivo {
namespace {

using Path = std::filesystem::path;

std::uint32_t parentOf(const Surroundings &saved, std::uint32_t node) {
  for (std::uint32_t i = 0; i < saved.nodes.size(); ++i)
    if (std::ranges::count(saved.nodes[i].entries, node, &SavedEntry::node) > 0)
      return i;
  return node;
}

std::uint32_t follow(const Surroundings &saved, std::uint32_t at,
                     const Path &path, unsigned &linksLeft) {
  for (const Path &name : path) {
    if (at == noIndex || name.empty() || name == ".")
      continue;
    if (name == "/" || name == "..") {
      at = name == "/" ? 0 : parentOf(saved, at);
      continue;
    }
    const std::vector<SavedEntry> &entries = saved.nodes[at].entries;
    const auto entry =
        std::ranges::find(entries, name.string(), &SavedEntry::name);
    if (entry == entries.end() || entry->node == noIndex)
      return noIndex;
    const SavedNode &node = saved.nodes[entry->node];
    if (!S_ISLNK(node.status.mode))
      at = entry->node;
    else if (linksLeft == 0)
      return noIndex;
    else
      at = follow(saved, at, node.linkTarget, --linksLeft);
  }
  return at;
}

} // namespace

Surroundings bareSurroundings(const ProcessState &process) {
  Surroundings saved;
  const auto add = [&](std::uint32_t mode) {
    const auto index = static_cast<std::uint32_t>(saved.nodes.size());
    saved.nodes.push_back({{.inode = index + 1,
                            .mode = mode,
                            .user = process.userId,
                            .group = process.groupId}});
    return index;
  };
  saved.workingFolder = add(S_IFDIR | 0755);
  for (const Path &name : Path(process.workingFolder).relative_path()) {
    const std::uint32_t inner = add(S_IFDIR | 0755);
    saved.nodes[saved.workingFolder].entries.push_back({name, inner});
    saved.workingFolder = inner;
  }
  for (const Descriptor &descriptor : process.descriptors)
    saved.descriptors.push_back({descriptor.number, add(descriptor.mode),
                                 descriptor.number, descriptor.flags,
                                 descriptor.offset});
  std::ranges::sort(saved.descriptors, {}, &SavedDescriptor::number);
  return saved;
}

const SavedNode *findSavedNode(const Surroundings &surroundings,
                               const std::string &path) {
  unsigned linksLeft = 40;
  const std::uint32_t node =
      follow(surroundings, surroundings.workingFolder, path, linksLeft);
  return node == noIndex ? nullptr : &surroundings.nodes[node];
}

const SavedDescriptor *findSavedDescriptor(const Surroundings &surroundings,
                                           std::int64_t number) {
  const auto found = std::ranges::find(surroundings.descriptors, number,
                                       &SavedDescriptor::number);
  return found == surroundings.descriptors.end() ? nullptr : &*found;
}

} // namespace invivo
