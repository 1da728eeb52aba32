// Opening, making, moving and removing files.
#include "sandbox/kernel/files/places.h"
#include "sandbox/kernel/process/process.h"

#include <unistd.h>

#include <cstdio>

namespace invivo::sandbox {
namespace {

/// 0, or why the name cannot be added or removed.
long checkChangeable(const PathPlace &place) {
  if (place.error != 0)
    return place.missing();
  if (!place.folder)
    return -EINVAL;
  if (place.folder->status.links == 0)
    return -ENOENT;
  return mayAccess(*place.folder, W_OK) ? 0 : -EACCES;
}

long checkFree(const PathPlace &place) {
  return place.node ? -EEXIST : checkChangeable(place);
}

Node &create(const PathPlace &place, std::uint32_t type, long permissions) {
  Node &node = makeNode(type | (permissions & 07777 & ~process->fileModeMask));
  node.status.device = place.folder->status.device;
  setEntry(*place.folder, keep(place.name), &node);
  return node;
}

long checkOpenable(const Node &node, int flags) {
  const int access = flags & O_ACCMODE;
  if ((flags & O_DIRECTORY) && !node.is(S_IFDIR))
    return -ENOTDIR;
  if (flags & O_PATH)
    return 0;
  if (node.is(S_IFLNK))
    return -ELOOP;
  if (node.is(S_IFDIR) && (access != O_RDONLY || (flags & O_CREAT)))
    return -EISDIR;
  return mayAccess(node, (access == O_WRONLY ? 0 : R_OK) |
                             (access == O_RDONLY ? 0 : W_OK))
             ? 0
             : -EACCES;
}

long openAt(const Call &call) {
  const int flags = call.integer(2);
  const bool isExclusive = (flags & O_CREAT) && (flags & O_EXCL);
  const PathPlace place =
      findPlace(call.integer(0), call.path(1),
                isExclusive || (flags & O_NOFOLLOW) ? AT_SYMLINK_NOFOLLOW : 0);
  Node *node = place.node;
  if ((flags & O_CREAT) && !node && place.error == 0 &&
      place.path.ends_with('/'))
    return -EISDIR;
  if ((flags & O_TMPFILE) == O_TMPFILE && (flags & O_ACCMODE) == O_RDONLY)
    return -EINVAL;
  if ((flags & O_CREAT) && (!node || isExclusive)) {
    if (const long error = checkFree(place))
      return error;
    node = &create(place, S_IFREG, call[3]);
  } else if (!node) {
    return place.missing();
  } else if ((flags & O_TMPFILE) == O_TMPFILE) {
    if (!node->is(S_IFDIR))
      return -ENOTDIR;
    node = &makeNode(S_IFREG | (call[3] & 0777 & ~process->fileModeMask));
    node->status.links = 0;
  } else if (const long error = checkOpenable(*node, flags)) {
    return error;
  }
  if ((flags & O_TRUNC) && node->is(S_IFREG))
    truncateNode(*node, 0);
  if (!node->isSaved || !node->isComplete)
    node->openedAs = keep(place.path);
  constexpr int forOpenOnly = O_CREAT | O_EXCL | O_TRUNC | O_NOCTTY | O_CLOEXEC;
  constexpr int largeFile = 0100000;
  return install(
      make(OpenFile{.node = node,
                    .flags = (flags & ~forOpenOnly) | largeFile,
                    .stream = place.openFile ? place.openFile->stream : 0}),
      flags & O_CLOEXEC);
}

long makeFolderAt(const Call &call) {
  const PathPlace place =
      findPlace(call.integer(0), call.path(1), AT_SYMLINK_NOFOLLOW);
  if (const long error = checkFree(place))
    return error;
  Node &folder = create(place, S_IFDIR, call[2]);
  folder.status.links = 2;
  ++place.folder->status.links;
  folder.status.size = pageSize;
  setEntry(folder, ".", nullptr);
  setEntry(folder, "..", nullptr);
  return 0;
}

long makeSymbolicLinkAt(const Call &call) {
  const PathPlace place =
      findPlace(call.integer(1), call.path(2), AT_SYMLINK_NOFOLLOW);
  if (const long error = *call.path(0) == 0 ? -ENOENT : checkFree(place))
    return error;
  Node &link = create(place, S_IFLNK, 0);
  link.status.mode |= 0777;
  link.content = keep(call.path(0));
  link.status.size = link.content.size();
  return 0;
}

long linkAt(const Call &call) {
  if (call.integer(4) & ~(AT_EMPTY_PATH | AT_SYMLINK_FOLLOW))
    return -EINVAL;
  const PathPlace from =
      findPlace(call.integer(0), call.path(1),
                (call[4] & AT_EMPTY_PATH) |
                    (call[4] & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW));
  const PathPlace to =
      findPlace(call.integer(2), call.path(3), AT_SYMLINK_NOFOLLOW);
  if (const long error = from.node ? checkFree(to) : from.missing())
    return error;
  if (from.node->is(S_IFDIR))
    return -EPERM;
  ++from.node->status.links;
  setEntry(*to.folder, keep(to.name), from.node);
  return 0;
}

/// Takes one name from the node. Returns 0 or -errno.
long unlinkNode(Node &node, bool expectsFolder) {
  if (node.is(S_IFDIR) != expectsFolder)
    return expectsFolder ? -ENOTDIR : -EISDIR;
  for (const Entry *entry = node.entries; entry; entry = entry->next)
    if (entry->node)
      return -ENOTEMPTY;
  if (expectsFolder && node.parent && node.parent->status.links > 2)
    --node.parent->status.links;
  node.status.links = expectsFolder ? 0 : node.status.links - 1;
  return 0;
}

long unlinkAt(const Call &call) {
  if (call.integer(2) & ~AT_REMOVEDIR)
    return -EINVAL;
  const PathPlace place =
      findPlace(call.integer(0), call.path(1), AT_SYMLINK_NOFOLLOW);
  if (place.node && !place.folder)
    return !(call[2] & AT_REMOVEDIR)    ? -EISDIR
           : place.path.ends_with("..") ? -ENOTEMPTY
           : place.path.ends_with('.')  ? -EINVAL
                                        : -EBUSY;
  if (const long error = place.node ? checkChangeable(place) : place.missing())
    return error;
  if (const long error = unlinkNode(*place.node, call[2] & AT_REMOVEDIR))
    return error;
  setEntry(*place.folder, place.name, nullptr);
  return 0;
}

bool isWithin(const Node *inner, const Node *outer) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner != nullptr;
}

long renameAt(const Call &call) {
  const PathPlace from =
      findPlace(call.integer(0), call.path(1), AT_SYMLINK_NOFOLLOW);
  const PathPlace to =
      findPlace(call.integer(2), call.path(3), AT_SYMLINK_NOFOLLOW);
  const bool exchanges = call[4] & RENAME_EXCHANGE;
  if ((call.integer(4) & ~(RENAME_EXCHANGE | RENAME_NOREPLACE)) ||
      (exchanges && (call[4] & RENAME_NOREPLACE)))
    return -EINVAL;
  if ((from.node && !from.folder) || (to.node && !to.folder))
    return -EBUSY;
  for (const long error :
       {from.missing(), checkChangeable(from),
        call[4] & RENAME_NOREPLACE ? checkFree(to) : checkChangeable(to),
        exchanges ? to.missing() : 0})
    if (error != 0)
      return error;
  if (from.node == to.node)
    return 0;
  if (from.folder->status.device != to.folder->status.device)
    return -EXDEV;
  if (isWithin(to.folder, from.node) ||
      (exchanges && isWithin(from.folder, to.node)))
    return -EINVAL;
  if (to.node && !exchanges)
    if (const long error = unlinkNode(*to.node, from.node->is(S_IFDIR)))
      return error;
  setEntry(*from.folder, from.name, exchanges ? to.node : nullptr);
  setEntry(*to.folder, keep(to.name), from.node);
  return 0;
}

long enter(const PathPlace &place) {
  if (!place.node)
    return place.missing();
  if (!place.node->is(S_IFDIR))
    return -ENOTDIR;
  if (!mayAccess(*place.node, X_OK))
    return -EACCES;
  fileSystem->workingFolder = place.node;
  return 0;
}

long truncatePath(const Call &call) {
  const PathPlace place = findPlace(AT_FDCWD, call.path(0));
  if (!place.node)
    return place.missing();
  return mayAccess(*place.node, W_OK) ? truncateNode(*place.node, call[1])
                                      : -EACCES;
}

constexpr long here = AT_FDCWD;

constexpr auto services = std::to_array<Service>({
    {SYS_openat, openAt},
    {SYS_open,
     [](const Call &c) { return openAt({{here, c[0], c[1], c[2]}}); }},
    {SYS_creat,
     [](const Call &c) {
       return openAt({{here, c[0], O_CREAT | O_WRONLY | O_TRUNC, c[1]}});
     }},
    {SYS_mkdirat, makeFolderAt},
    {SYS_mkdir,
     [](const Call &c) { return makeFolderAt({{here, c[0], c[1]}}); }},
    {SYS_symlinkat, makeSymbolicLinkAt},
    {SYS_symlink,
     [](const Call &c) { return makeSymbolicLinkAt({{c[0], here, c[1]}}); }},
    {SYS_linkat, linkAt},
    {SYS_link,
     [](const Call &c) { return linkAt({{here, c[0], here, c[1]}}); }},
    {SYS_unlinkat, unlinkAt},
    {SYS_unlink, [](const Call &c) { return unlinkAt({{here, c[0]}}); }},
    {SYS_rmdir,
     [](const Call &c) { return unlinkAt({{here, c[0], AT_REMOVEDIR}}); }},
    {SYS_renameat2, renameAt},
    {SYS_renameat,
     [](const Call &c) { return renameAt({{c[0], c[1], c[2], c[3]}}); }},
    {SYS_rename,
     [](const Call &c) { return renameAt({{here, c[0], here, c[1]}}); }},
    {SYS_chdir,
     [](const Call &c) { return enter(findPlace(here, c.path(0))); }},
    {SYS_fchdir,
     [](const Call &c) {
       return enter(findPlace(c.integer(0), "", AT_EMPTY_PATH));
     }},
    {SYS_truncate, truncatePath},
});

} // namespace

std::span<const Service> pathServices() { return services; }

} // namespace invivo::sandbox
