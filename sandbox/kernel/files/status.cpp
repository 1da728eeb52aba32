// Describing files and listing folders, and changing what is described.
#include "capture/image/newer_calls.h"
#include "sandbox/kernel/files/places.h"
#include "sandbox/kernel/process/process.h"

#include <dirent.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace invivo::sandbox {
namespace {

constexpr long here = AT_FDCWD;
constexpr long noFollow = AT_SYMLINK_NOFOLLOW;

std::uint64_t blocksOf(const FileStatus &status) {
  return alignUp(status.size, pageSize) / 512;
}

bool hasUnknownFlags(int flags) {
  return flags &
         ~(noFollow | AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_SYNC_TYPE);
}

long statAt(const Call &call) {
  if (hasUnknownFlags(call.integer(3)))
    return -EINVAL;
  const PathPlace place = findPlace(call.integer(0), call.path(1), call[3]);
  if (!place.node)
    return place.missing();
  const FileStatus &from = place.node->status;
  struct stat to{};
  to.st_dev = from.device;
  to.st_ino = from.inode;
  to.st_mode = from.mode;
  to.st_nlink = from.links;
  to.st_uid = from.user;
  to.st_gid = from.group;
  to.st_rdev = from.specialDevice;
  to.st_size = static_cast<off_t>(from.size);
  to.st_blksize = static_cast<blksize_t>(from.blockSize);
  to.st_blocks = static_cast<blkcnt_t>(blocksOf(from));
  to.st_atim = to.st_mtim =
      to.st_ctim = {from.modifiedSeconds, from.modifiedNanoseconds};
  return call[2] == 0 ? -EFAULT : store(call[2], to);
}

long extendedStatAt(const Call &call) {
  if (hasUnknownFlags(call.integer(2)))
    return -EINVAL;
  const PathPlace place = findPlace(call.integer(0), call.path(1), call[2]);
  if (!place.node)
    return place.missing();
  const FileStatus &from = place.node->status;
  struct statx to{};
  to.stx_mask = STATX_BASIC_STATS;
  to.stx_dev_major = major(from.device);
  to.stx_dev_minor = minor(from.device);
  to.stx_ino = from.inode;
  to.stx_mode = from.mode;
  to.stx_nlink = from.links;
  to.stx_uid = from.user;
  to.stx_gid = from.group;
  to.stx_rdev_major = major(from.specialDevice);
  to.stx_rdev_minor = minor(from.specialDevice);
  to.stx_size = from.size;
  to.stx_blksize = from.blockSize;
  to.stx_blocks = blocksOf(from);
  to.stx_atime = to.stx_mtime = to.stx_ctime = {
      from.modifiedSeconds, static_cast<__u32>(from.modifiedNanoseconds)};
  return store(call[4], to);
}

/// Every file system looks like a roomy ext4.
long describeFileSystem(const PathPlace &place, long address) {
  if (!place.node)
    return place.missing();
  struct statfs to{};
  to.f_type = 0xef53;
  to.f_bsize = to.f_frsize = pageSize;
  to.f_blocks = to.f_bfree = to.f_bavail = to.f_files = to.f_ffree = 1 << 26;
  to.f_namelen = NAME_MAX;
  // The flags are valid.
  to.f_flags = 0x20;
  return store(address, to);
}

long accessAt(const Call &call) {
  if ((call.integer(2) & ~(R_OK | W_OK | X_OK)) ||
      (call.integer(3) & ~(noFollow | AT_EMPTY_PATH | AT_EACCESS)))
    return -EINVAL;
  const PathPlace place = findPlace(call.integer(0), call.path(1), call[3]);
  if (!place.node)
    return place.missing();
  return mayAccess(*place.node, call.integer(2)) ? 0 : -EACCES;
}

long readLinkAt(const Call &call) {
  const PathPlace place =
      findPlace(call.integer(0), call.path(1), noFollow | AT_EMPTY_PATH);
  if (!place.node)
    return place.missing();
  if (!place.node->is(S_IFLNK) || call.integer(3) <= 0)
    return place.path.empty() ? -ENOENT : -EINVAL;
  const std::string_view target =
      place.node->content.substr(0, call.integer(3));
  return static_cast<long>(target.copy(
      guestBytes(call[2], target.size(), Access::Write).data(), target.size()));
}

long getWorkingFolder(const Call &call) {
  std::array<char, PATH_MAX> room;
  const std::string_view path = pathOf(*fileSystem->workingFolder, room);
  if (path.empty() || path.size() >= static_cast<std::size_t>(call[1]))
    return path.empty() ? -ENOENT : -ERANGE;
  const std::span to = guestBytes(call[0], path.size() + 1, Access::Write);
  to[path.copy(to.data(), path.size())] = 0;
  return static_cast<long>(to.size());
}

long listEntries(const Call &call) {
  OpenFile *file = usableFileOf(call.integer(0));
  if (!file || !file->node->is(S_IFDIR))
    return file ? -ENOTDIR : -EBADF;
  const Node &folder = *file->node;
  if (!folder.isComplete)
    refuse(0, folder.openedAs);
  std::uint64_t used = 0;
  std::uint64_t position = 0;
  for (const Entry *entry = folder.entries; entry; entry = entry->next) {
    const Node *node = entry->node;
    if (entry->name == "." || entry->name == "..")
      node = entry->name == ".." && folder.parent ? folder.parent : &folder;
    if (position++ < file->offset || !node)
      continue;
    const std::uint64_t size =
        alignUp(offsetof(dirent64, d_name) + entry->name.size() + 1, 8);
    if (used + size > static_cast<unsigned>(call[2]))
      return used == 0 ? -EINVAL : static_cast<long>(used);
    const std::span bytes = guestBytes(call[1] + used, size, Access::Write);
    std::ranges::fill(bytes, 0);
    auto *record = reinterpret_cast<dirent64 *>(bytes.data());
    record->d_ino = node->status.inode;
    record->d_off = static_cast<off64_t>(position);
    record->d_reclen = size;
    record->d_type = IFTODT(node->status.mode);
    entry->name.copy(&bytes[offsetof(dirent64, d_name)], entry->name.size());
    used += size;
    file->offset = position;
  }
  return static_cast<long>(used);
}

long changeMode(const PathPlace &place, long mode) {
  if (!place.node)
    return place.missing();
  FileStatus &status = place.node->status;
  if (process->userId != 0 && process->userId != status.user)
    return -EPERM;
  status.mode = (status.mode & S_IFMT) | (mode & 07777);
  return 0;
}

long changeModeAt(const Call &call) {
  if (call.integer(3) & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH))
    return -EINVAL;
  const PathPlace place = findPlace(call.integer(0), call.path(1), call[3]);
  return place.node && place.node->is(S_IFLNK) ? -EOPNOTSUPP
                                               : changeMode(place, call[2]);
}

long changeTimesAt(const Call &call) {
  const PathPlace place =
      findPlace(call.integer(0), call.path(1),
                call[3] | (call[1] == 0 ? AT_EMPTY_PATH : 0));
  if (!place.node)
    return place.missing();
  const auto *times = call.pointer<timespec>(2);
  for (const timespec &one : std::span(times, times ? 2 : 0))
    if (one.tv_nsec != UTIME_NOW && one.tv_nsec != UTIME_OMIT &&
        static_cast<std::uint64_t>(one.tv_nsec) >= billion)
      return -EINVAL;
  if (times && times[1].tv_nsec == UTIME_OMIT)
    return 0;
  const timespec time = times && times[1].tv_nsec != UTIME_NOW
                            ? times[1]
                            : readClock(CLOCK_REALTIME);
  place.node->status.modifiedSeconds = time.tv_sec;
  place.node->status.modifiedNanoseconds = time.tv_nsec;
  return 0;
}

PathPlace placeOfDescriptor(const Call &call) {
  return call.integer(0) < 0 ? PathPlace{-EBADF}
                             : findPlace(call.integer(0), "", AT_EMPTY_PATH);
}

long changeOwnerAt(const Call &call) {
  if (call.integer(4) & ~(noFollow | AT_EMPTY_PATH))
    return -EINVAL;
  const PathPlace place = findPlace(call.integer(0), call.path(1), call[4]);
  if (!place.node)
    return place.missing();
  FileStatus &status = place.node->status;
  const std::uint32_t user = call.integer(2) == -1 ? status.user : call[2];
  const std::uint32_t group = call.integer(3) == -1 ? status.group : call[3];
  if (process->userId != 0 &&
      (user != status.user ||
       (group != status.group &&
        (group != process->groupId || user != process->userId))))
    return -EPERM;
  status.user = user;
  status.group = group;
  return 0;
}

constexpr auto services = std::to_array<Service>({
    {SYS_newfstatat, statAt},
    {SYS_stat, [](const Call &c) { return statAt({{here, c[0], c[1]}}); }},
    {SYS_lstat,
     [](const Call &c) { return statAt({{here, c[0], c[1], noFollow}}); }},
    {SYS_fstat,
     [](const Call &c) {
       return c.integer(0) < 0 ? -EBADF
                               : statAt({{c[0], 0, c[1], AT_EMPTY_PATH}});
     }},
    {SYS_statx, extendedStatAt},
    {SYS_statfs,
     [](const Call &c) {
       return describeFileSystem(findPlace(here, c.path(0)), c[1]);
     }},
    {SYS_fstatfs,
     [](const Call &c) {
       return describeFileSystem(placeOfDescriptor(c), c[1]);
     }},
    {SYS_faccessat2, accessAt},
    {SYS_faccessat,
     [](const Call &c) { return accessAt({{c[0], c[1], c[2]}}); }},
    {SYS_access, [](const Call &c) { return accessAt({{here, c[0], c[1]}}); }},
    {SYS_readlinkat, readLinkAt},
    {SYS_readlink,
     [](const Call &c) { return readLinkAt({{here, c[0], c[1], c[2]}}); }},
    {SYS_getcwd, getWorkingFolder},
    {SYS_getdents64, listEntries},
    {SYS_chmod,
     [](const Call &c) {
       return changeMode(findPlace(here, c.path(0)), c[1]);
     }},
    {SYS_fchmod,
     [](const Call &c) {
       return usableFileOf(c.integer(0))
                  ? changeMode(placeOfDescriptor(c), c[1])
                  : -EBADF;
     }},
    {SYS_fchmodat,
     [](const Call &c) { return changeModeAt({{c[0], c[1], c[2]}}); }},
    {fchmodat2Number, changeModeAt},
    {SYS_utimensat, changeTimesAt},
    {SYS_fchownat, changeOwnerAt},
    {SYS_chown,
     [](const Call &c) { return changeOwnerAt({{here, c[0], c[1], c[2]}}); }},
    {SYS_lchown,
     [](const Call &c) {
       return changeOwnerAt({{here, c[0], c[1], c[2], noFollow}});
     }},
    {SYS_fchown,
     [](const Call &c) {
       return usableFileOf(c.integer(0))
                  ? changeOwnerAt({{c[0], 0, c[1], c[2], AT_EMPTY_PATH}})
                  : -EBADF;
     }},
});

} // namespace

std::span<const Service> statusServices() { return services; }

} // namespace invivo::sandbox
