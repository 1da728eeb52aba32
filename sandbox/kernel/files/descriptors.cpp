#include "sandbox/kernel/files/descriptors.h"

#include "sandbox/kernel/files/locks.h"
#include "sandbox/kernel/files/special.h"
#include "sandbox/kernel/process/threads.h"

#include <linux/close_range.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <asm/termbits.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t pipeSize = 16 * pageSize;

void countEnds(const OpenFile &file, int change) {
  if (!file.node->is(S_IFIFO) || file.node->dropsWrites)
    return;
  file.node->readers += file.canRead() ? change : 0;
  file.node->writers += file.canWrite() ? change : 0;
  announce(*file.node, change < 0, change < 0);
}

long closeDescriptor(int descriptor) {
  OpenFile *file = fileOf(descriptor);
  if (!file)
    return -EBADF;
  descriptors->slots[descriptor] = {};
  if (--file->references == 0 && !file->isInherited) {
    countEnds(*file, -1);
    if (file->node->special)
      file->node->special->close();
  }
  releaseLocks(*file);
  return 0;
}

long closeRange(const Call &call) {
  if (static_cast<unsigned>(call[0]) > static_cast<unsigned>(call[1]) ||
      (call.integer(2) & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE)))
    return -EINVAL;
  const std::size_t end = std::min<std::size_t>(
      static_cast<unsigned>(call[1]) + 1ULL, descriptors->slots.size());
  for (std::size_t i = static_cast<unsigned>(call[0]); i < end; ++i)
    if (!(call[2] & CLOSE_RANGE_CLOEXEC))
      closeDescriptor(static_cast<int>(i));
    else if (descriptors->slots[i].file)
      descriptors->slots[i].closesOnExec = true;
  return 0;
}

long duplicateOnto(int from, int to, bool closesOnExec) {
  OpenFile *file = fileOf(from);
  if (!file || static_cast<std::size_t>(to) >= descriptors->slots.size())
    return -EBADF;
  if (from == to)
    return to;
  closeDescriptor(to);
  return install(*file, closesOnExec, to);
}

long control(const Call &call) {
  OpenFile *file = fileOf(call.integer(0));
  if (!file)
    return -EBADF;
  constexpr int changeable = O_APPEND | O_NONBLOCK | O_ASYNC;
  bool &closesOnExec = descriptors->slots[call.integer(0)].closesOnExec;
  switch (call.integer(1)) {
  case F_DUPFD:
  case F_DUPFD_CLOEXEC:
    return call.integer(2) < 0
               ? -EINVAL
               : install(*file, call.integer(1) != F_DUPFD, call.integer(2));
  case F_GETFD:
    return closesOnExec ? FD_CLOEXEC : 0;
  case F_SETFD:
    closesOnExec = call[2] & FD_CLOEXEC;
    return 0;
  case F_GETFL:
    return file->flags;
  case F_SETFL:
    if (file->flags & O_PATH)
      return -EBADF;
    file->flags = (file->flags & ~changeable) | (call.integer(2) & changeable);
    return 0;
  // Its size stays, which only changes when a writer has to wait.
  case F_GETPIPE_SZ:
  case F_SETPIPE_SZ:
    return file->node->is(S_IFIFO) ? static_cast<long>(pipeSize) : -EBADF;
  case F_GETLK:
  case F_OFD_GETLK:
  case F_SETLK:
  case F_SETLKW:
  case F_OFD_SETLK:
  case F_OFD_SETLKW:
    return lockRange(*file, call.integer(1), *call.pointer<struct flock>(2));
  default:
    return refuseWhole(EINVAL, call);
  }
}

template <class Settings>
constexpr Settings usualTerminal{.c_iflag = ICRNL,
                                 .c_oflag = OPOST | ONLCR,
                                 .c_cflag = CS8 | CREAD | B38400,
                                 .c_lflag = ISIG | ICANON | ECHO};

long controlTerminal(const Call &call) {
  switch (static_cast<unsigned>(call[1])) {
  case TCGETS:
    return store(call[2], usualTerminal<termios>);
  case TCGETS2: {
    termios2 settings = usualTerminal<termios2>;
    settings.c_ispeed = settings.c_ospeed = 38400;
    return store(call[2], settings);
  }
  case TIOCGWINSZ:
    return store(call[2], winsize{24, 80});
  case TCSETS:
  case TCSETSW:
  case TCSETSF:
  case TCSETS2:
  case TCSETSW2:
  case TCSETSF2:
    return 0;
  default:
    return refuseWhole(EINVAL, call);
  }
}

long controlDevice(const Call &call) {
  OpenFile *file = usableFileOf(call.integer(0));
  if (!file)
    return -EBADF;
  const auto request = static_cast<unsigned>(call[1]);
  if (Special *special = file->node->special; special && request != FIONBIO &&
                                              request != FIOCLEX &&
                                              request != FIONCLEX)
    return special->control(call);
  switch (request) {
  case FIONREAD: {
    const std::uint64_t size = file->node->content.size();
    const std::uint64_t read = file->node->is(S_IFIFO) ? 0 : file->offset;
    return store(call[2], static_cast<int>(size - std::min(size, read)));
  }
  case FIONBIO:
    file->flags &= ~O_NONBLOCK;
    file->flags |= *call.pointer<int>(2) != 0 ? O_NONBLOCK : 0;
    return 0;
  case FIOCLEX:
  case FIONCLEX:
    descriptors->slots[call.integer(0)].closesOnExec = call[1] == FIOCLEX;
    return 0;
  default:
    return file->node->status.isTerminal() ? controlTerminal(call) : -ENOTTY;
  }
}

long makePipe(int *ends, int flags) {
  if (flags & ~(O_CLOEXEC | O_NONBLOCK | O_DIRECT))
    return -EINVAL;
  guestBytes(addressOf(ends), 2 * sizeof *ends, Access::Write);
  Node &node = makeNode(S_IFIFO | 0600);
  const auto open = [&](int access) {
    return static_cast<int>(
        install(make(OpenFile{&node, 0, access | (flags & O_NONBLOCK)}),
                flags & O_CLOEXEC));
  };
  const int reading = open(O_RDONLY);
  const int writing = open(O_WRONLY);
  if (writing < 0) {
    closeDescriptor(reading);
    return writing;
  }
  ends[0] = reading;
  ends[1] = writing;
  return 0;
}

long checkOpen(const Call &call) {
  return usableFileOf(call.integer(0)) ? 0 : -EBADF;
}

/// For calls that have nothing to do here, but that a pipe cannot take.
template <int ErrorOfPipe> long checkStorage(const Call &call) {
  const OpenFile *file = usableFileOf(call.integer(0));
  if (!file)
    return -EBADF;
  return file->node->is(S_IFIFO) || file->node->special ? -ErrorOfPipe : 0;
}

long synchronise(const Call &call) {
  const long result = checkStorage<EINVAL>(call);
  return result == 0 && fileOf(call.integer(0))->node->is(S_IFCHR) ? -EINVAL
                                                                   : result;
}

long adviseOnFile(const Call &call) {
  const long result = checkStorage<ESPIPE>(call);
  return result == 0 && (call[2] < 0 ||
                         static_cast<unsigned>(call[3]) > POSIX_FADV_NOREUSE)
             ? -EINVAL
             : result;
}

long readAhead(const Call &call) {
  const long result = checkStorage<EINVAL>(call);
  return result == 0 && !fileOf(call.integer(0))->canRead() ? -EBADF : result;
}

constexpr auto services = std::to_array<Service>({
    {SYS_close,
     [](const Call &call) { return closeDescriptor(call.integer(0)); }},
    {SYS_close_range, closeRange},
    {SYS_dup, [](const Call &call) { return control({{call[0], F_DUPFD}}); }},
    {SYS_dup2,
     [](const Call &call) {
       return duplicateOnto(call.integer(0), call.integer(1), false);
     }},
    {SYS_dup3,
     [](const Call &call) {
       return call.integer(0) == call.integer(1) ||
                      (call.integer(2) & ~O_CLOEXEC)
                  ? -EINVAL
                  : duplicateOnto(call.integer(0), call.integer(1),
                                  call[2] & O_CLOEXEC);
     }},
    {SYS_fcntl, control},
    {SYS_ioctl, controlDevice},
    {SYS_pipe,
     [](const Call &call) { return makePipe(call.pointer<int>(0), 0); }},
    {SYS_pipe2,
     [](const Call &call) {
       return makePipe(call.pointer<int>(0), call.integer(1));
     }},
    {SYS_memfd_create,
     [](const Call &call) -> long {
       // Five flags, and the size of huge pages.
       constexpr unsigned known = 0x1f | 0x3fU << 26;
       const auto flags = static_cast<unsigned>(call[1]);
       if (flags & ~(flags & MFD_HUGETLB ? known : known & 0x1f))
         return -EINVAL;
       return install(make(OpenFile{&makeNode(S_IFREG | 0777), 0, O_RDWR}),
                      call[1] & MFD_CLOEXEC);
     }},
    {SYS_fsync, synchronise},
    {SYS_fdatasync, synchronise},
    {SYS_syncfs, checkOpen},
    {SYS_flock, lockWholeFile},
    {SYS_fadvise64, adviseOnFile},
    {SYS_readahead, readAhead},
    {SYS_sync, succeed},
});

} // namespace

OpenFile *fileOf(int descriptor) {
  OpenFile *file =
      static_cast<std::size_t>(descriptor) < descriptors->slots.size()
          ? descriptors->slots[descriptor].file
          : nullptr;
  noteUse(file ? file->node : nullptr);
  return file;
}

OpenFile *usableFileOf(int descriptor) {
  OpenFile *file = fileOf(descriptor);
  return file && !(file->flags & O_PATH) ? file : nullptr;
}

long install(OpenFile &file, bool closesOnExec, int least) {
  const std::span slots = descriptors->slots;
  for (std::size_t i = least; i < slots.size(); ++i)
    if (!slots[i].file) {
      slots[i] = {&file, closesOnExec};
      if (file.references++ == 0)
        countEnds(file, 1);
      return static_cast<long>(i);
    }
  return refuse(EMFILE);
}

std::uint64_t roomIn(const Node &node) {
  return node.is(S_IFIFO) && node.readers > 0
             ? pipeSize - std::min(pipeSize, node.content.size())
             : UINT64_MAX;
}

bool isReadable(const OpenFile &file) {
  const Node &node = *file.node;
  return !node.is(S_IFIFO) || !node.content.empty() || node.writers == 0;
}

std::span<const Service> descriptorServices() { return services; }

} // namespace invivo::sandbox
