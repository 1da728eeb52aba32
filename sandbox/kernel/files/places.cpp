#include "sandbox/kernel/files/places.h"

#include "sandbox/kernel/files/refusals.h"

#include <unistd.h>

#include <charconv>
#include <climits>

namespace invivo::sandbox {
namespace {

/// -1 unless the path is one of the names that Linux gives a descriptor.
int descriptorNamed(std::string_view path) {
  int number = 0;
  for (const char *name : {"/dev/stdin", "/dev/stdout", "/dev/stderr"}) {
    if (path == name)
      return number;
    ++number;
  }
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"})
    if (path.starts_with(folder) && path.size() > folder.size() &&
        std::from_chars(path.begin() + folder.size(), path.end(), number).ptr ==
            path.end())
      return number;
  return -1;
}

PathPlace follow(Node &start, std::string_view path, bool followsLast,
                 unsigned &linksLeft) {
  PathPlace place{.node = path.starts_with('/') ? fileSystem->root : &start};
  const bool wantsFolder = path.ends_with('/');
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name.empty())
      continue;
    if (!place.node)
      return {.error = place.error != 0 ? place.error : -ENOENT,
              .isKnown = place.isKnown};
    Node &folder = *place.node;
    if (!folder.is(S_IFDIR))
      return {-ENOTDIR};
    if (!mayAccess(folder, X_OK))
      return {-EACCES};
    if (name.size() > NAME_MAX)
      return {-ENAMETOOLONG};
    if (name == "." || name == "..") {
      place = {.node = name == ".." && folder.parent ? folder.parent : &folder};
      continue;
    }
    const Entry *entry = findEntry(folder, name);
    place = {.folder = &folder,
             .name = name,
             .node = entry ? entry->node : nullptr,
             .isKnown = entry || folder.isComplete};
    if (!place.node || !place.node->is(S_IFLNK) ||
        (path.empty() && !followsLast && !wantsFolder))
      continue;
    if (linksLeft == 0)
      return {-ELOOP};
    place = follow(folder, place.node->content, true, --linksLeft);
  }
  return wantsFolder && place.node && !place.node->is(S_IFDIR)
             ? PathPlace{-ENOTDIR}
             : place;
}

} // namespace

PathPlace findPlace(int folder, const char *given, long flags) {
  const std::string_view path = !given && (flags & AT_EMPTY_PATH) ? "" : given;
  if (given && !path.empty())
    guestBytes(addressOf(given), path.size() + 1, Access::Read);
  if (path.size() >= PATH_MAX)
    return {-ENAMETOOLONG};
  if (path.empty() && !(flags & AT_EMPTY_PATH))
    return {-ENOENT};
  const bool followsLast = !(flags & AT_SYMLINK_NOFOLLOW);
  if (const int number = descriptorNamed(path); number >= 0 && followsLast) {
    OpenFile *file = fileOf(number);
    return file ? PathPlace{.node = file->node, .openFile = file}
                : PathPlace{-ENOENT};
  }
  Node *start = fileSystem->workingFolder;
  if (folder != AT_FDCWD && !path.starts_with('/')) {
    if (!fileOf(folder))
      return {-EBADF};
    start = fileOf(folder)->node;
  }
  unsigned linksLeft = 40;
  PathPlace place = follow(*start, path, followsLast, linksLeft);
  noteUse(place.node);
  if (isGranted(path))
    return {.node = &makeStandInFile(), .path = path};
  place.path = path;
  return place;
}

PathPlace findOwnPlace(std::string_view path, bool followsLast) {
  unsigned linksLeft = 40;
  PathPlace place =
      follow(*fileSystem->workingFolder, path, followsLast, linksLeft);
  place.path = path;
  return place;
}

Node *findNode(std::string_view path) {
  if (const int number = descriptorNamed(path); number >= 0)
    return fileOf(number) ? fileOf(number)->node : nullptr;
  unsigned linksLeft = 40;
  return follow(*fileSystem->root, path, true, linksLeft).node;
}

std::string_view pathOf(const Node &folder, std::span<char> room) {
  if (&folder == fileSystem->root)
    return "/";
  std::size_t start = room.size();
  for (const Node *at = &folder; at != fileSystem->root; at = at->parent) {
    const Entry *entry = at->parent ? at->parent->entries : nullptr;
    while (entry && entry->node != at)
      entry = entry->next;
    if (!entry || entry->name.size() >= start)
      return {};
    start -= entry->name.size();
    entry->name.copy(&room[start], entry->name.size());
    room[--start] = '/';
  }
  return {&room[start], room.size() - start};
}

} // namespace invivo::sandbox
