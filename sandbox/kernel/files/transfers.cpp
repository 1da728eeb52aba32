// Reading, writing and seeking.
#include "sandbox/guest/variations.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/files/special.h"
#include "sandbox/kernel/process/guest_signals.h"

#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

/// Linux's own limit on one call.
constexpr std::uint64_t largestTransfer = 0x7fff'f000;

/// The minor numbers of the devices that need no hardware.
enum MemoryDevice : std::uint8_t {
  NotMemory,
  Null = 3,
  Zero = 5,
  Full = 7,
  Random = 8,
  Urandom = 9
};

unsigned memoryDeviceOf(const Node &node) {
  return node.is(S_IFCHR) && major(node.status.specialDevice) == 1
             ? minor(node.status.specialDevice)
             : unsigned{NotMemory};
}

long copyOut(std::string_view bytes, Address to) {
  return static_cast<long>(bytes.copy(
      guestBytes(to, bytes.size(), Access::Write).data(), bytes.size()));
}

long readDevice(const Node &node, Address to, std::uint64_t size) {
  switch (memoryDeviceOf(node)) {
  case Null:
    return 0;
  case Zero:
  case Full:
    std::ranges::fill(guestBytes(to, size, Access::Write), 0);
    return static_cast<long>(size);
  case Random:
  case Urandom:
    fillRandom(guestBytes(to, size, Access::Write));
    return static_cast<long>(size);
  default:
    return refuse(node.is(S_IFSOCK) ? ECONNRESET : EIO, node.openedAs);
  }
}

long readPipe(const OpenFile &file, Address to, std::uint64_t size) {
  Node &node = *file.node;
  if (!isReadable(file))
    return waitToTransfer(!(file.flags & O_NONBLOCK));
  if (node.content.empty() && !node.isComplete)
    return refuse(0);
  const long count = copyOut(node.content.substr(0, size), to);
  dequeue(node, count);
  announce(node, false, true);
  return count;
}

long readAt(OpenFile &file, std::uint64_t &offset, Address to,
            std::uint64_t size) {
  Node &node = *file.node;
  if (!file.canRead())
    return -EBADF;
  if (node.is(S_IFDIR))
    return -EISDIR;
  if (size == 0)
    return 0;
  // A socket has content where it was standard input.
  if (node.is(S_IFIFO) || node.status.isTerminal() ||
      (node.is(S_IFSOCK) && node.isSaved))
    return readPipe(file, to, size);
  if (!node.is(S_IFREG))
    return readDevice(node, to, size);
  if (!node.isSaved)
    return refuse(EIO);
  takeSharedWrites(node);
  const long count = copyOut(
      node.content.substr(std::min(offset, node.content.size()), size), to);
  offset += count;
  return count;
}

long storeAt(Node &node, std::uint64_t offset, std::string_view bytes) {
  takeSharedWrites(node);
  char *content =
      resize(node, std::max(offset + bytes.size(), node.content.size()));
  if (!content)
    return refuse(ENOSPC);
  bytes.copy(content + offset, bytes.size());
  showInSharedMappings(node);
  return static_cast<long>(bytes.size());
}

long writePipe(Node &node, std::string_view bytes) {
  if (node.readers > 0) {
    announce(node, true, false);
    return enqueue(node, bytes) ? static_cast<long>(bytes.size())
                                : refuse(ENOSPC);
  }
  if (!node.isComplete || node.dropsWrites)
    return static_cast<long>(bytes.size());
  raiseSignal(&currentThread(), SIGPIPE);
  return -EPIPE;
}

long writeAt(OpenFile &file, std::uint64_t &offset, Address from,
             std::uint64_t size) {
  Node &node = *file.node;
  if (!file.canWrite())
    return -EBADF;
  if (size == 0)
    return 0;
  // A write that waits goes in whole, however long it is.
  if (const std::uint64_t room = roomIn(node); room < std::min(size, pageSize))
    return waitToTransfer(!(file.flags & O_NONBLOCK));
  else if (file.flags & O_NONBLOCK)
    size = std::min(size, room);
  const std::string_view bytes(guestBytes(from, size, Access::Read).data(),
                               size);
  // What a pipe holds may only be a copy for the process itself.
  if (variations.isTracing() && node.readers == 0)
    variations.useBytes(Use::Output, bytes.data(), bytes.size());
  if (file.stream == STDERR_FILENO)
    noteErrorOutput(bytes);
  if (file.stream != 0 && keepsOutput) {
    Node &transcript = *descriptors->transcripts[file.stream - 1];
    storeAt(transcript, transcript.content.size(), bytes);
  }
  if (node.is(S_IFIFO))
    return writePipe(node, bytes);
  if (node.is(S_IFSOCK) && file.stream == 0)
    return refuse(ECONNRESET);
  if (!node.is(S_IFREG))
    return memoryDeviceOf(node) == Full ? -ENOSPC : static_cast<long>(size);

  if (file.flags & O_APPEND)
    offset = node.status.size;
  const long count =
      node.isSaved ? storeAt(node, offset, bytes) : static_cast<long>(size);
  offset += std::max(count, 0L);
  node.status.size = std::max(node.status.size, offset);
  return count;
}

using Transfer = decltype(readAt);

long transferParts(Transfer transfer, OpenFile &file, std::uint64_t &offset,
                   std::span<const iovec> parts) {
  if (Special *special = file.node->special)
    return transfer == readAt ? special->read(file, parts)
                              : special->write(file, parts);
  long total = 0;
  for (const iovec &part : parts) {
    if (total > 0 && transfer == readAt && !isReadable(file))
      break;
    const long count = transfer(file, offset, addressOf(part.iov_base),
                                std::min(part.iov_len, largestTransfer));
    if (count < 0)
      return total > 0 ? total : count;
    total += count;
    if (static_cast<std::size_t>(count) < part.iov_len)
      break;
  }
  return total;
}

template <Transfer Direction, bool IsVector, bool HasOffset>
long transfer(const Call &call) {
  OpenFile *file = usableFileOf(call.integer(0));
  if (!file)
    return -EBADF;
  if (HasOffset && (file->node->is(S_IFIFO) || file->node->special))
    return -ESPIPE;
  if ((HasOffset && call[3] < 0) ||
      (IsVector && static_cast<unsigned>(call[2]) > UIO_MAXIOV))
    return -EINVAL;
  std::uint64_t given = call[3];
  const iovec whole{call.pointer<void>(1), static_cast<std::size_t>(call[2])};
  return transferParts(
      Direction, *file, HasOffset ? given : file->offset,
      IsVector ? std::span(call.pointer<const iovec>(1), call.integer(2))
               : std::span(&whole, 1));
}

/// preadv2 and pwritev2. An offset of -1 is the file's own.
template <Transfer Direction> long transferWithFlags(const Call &call) {
  // The others would change what happens, and not only when.
  if (call.integer(5) & ~(RWF_HIPRI | RWF_DSYNC | RWF_SYNC | RWF_APPEND))
    return refuseWhole(EOPNOTSUPP, call);
  OpenFile *file = usableFileOf(call.integer(0));
  if (!file)
    return -EBADF;
  const int flags = file->flags;
  file->flags |= call.integer(5) & RWF_APPEND ? O_APPEND : 0;
  const long result = call[3] == -1 ? transfer<Direction, true, false>(call)
                                    : transfer<Direction, true, true>(call);
  file->flags = flags;
  return result;
}

long sendFile(const Call &call) {
  OpenFile *to = usableFileOf(call.integer(0));
  OpenFile *from = usableFileOf(call.integer(1));
  if (!to || !from || !from->canRead())
    return -EBADF;
  Node &source = *from->node;
  // Callers fall back on read and write.
  if (!source.is(S_IFREG) || !source.isSaved || !to->node->special)
    return refuseWhole(EINVAL, call);
  const auto offset =
      call[2] != 0 ? fetch<std::uint64_t>(call[2]) : from->offset;
  takeSharedWrites(source);
  const std::string_view bytes =
      source.content.substr(std::min(offset, source.content.size()), call[3]);
  const long count =
      bytes.empty() ? 0 : to->node->special->writeOwn(*to, bytes);
  if (count > 0 && call[2] == 0)
    from->offset += count;
  return count > 0 ? count + store(call[2], offset + count) : count;
}

long seek(const Call &call) {
  OpenFile *file = usableFileOf(call.integer(0));
  if (!file)
    return -EBADF;
  const Node &node = *file->node;
  const unsigned whence = call.integer(2);
  if (whence > SEEK_HOLE)
    return -EINVAL;
  if (node.is(S_IFIFO) || node.is(S_IFSOCK) || node.status.isTerminal())
    return -ESPIPE;
  if (node.is(S_IFCHR))
    return 0;
  const std::uint64_t size = node.status.size;
  const std::array<std::uint64_t, 3> bases = {0, file->offset, size};
  std::uint64_t target = call[1];
  if (whence < bases.size())
    target += bases[whence];
  else if (target >= size)
    return -ENXIO;
  else if (whence == SEEK_HOLE)
    target = size;
  if (static_cast<long>(target) < 0)
    return -EINVAL;
  file->offset = target;
  return static_cast<long>(target);
}

long allocate(const Call &call) {
  const OpenFile *file = usableFileOf(call.integer(0));
  if (!file || !file->canWrite())
    return -EBADF;
  if (call.integer(1) != 0 || !file->node->is(S_IFREG))
    return -EOPNOTSUPP;
  if (call[2] < 0 || call[3] <= 0)
    return -EINVAL;
  return truncateNode(*file->node,
                      std::max(file->node->status.size,
                               static_cast<std::uint64_t>(call[2]) + call[3]));
}

constexpr auto services = std::to_array<Service>({
    {SYS_read, transfer<readAt, false, false>},
    {SYS_readv, transfer<readAt, true, false>},
    {SYS_pread64, transfer<readAt, false, true>},
    {SYS_preadv, transfer<readAt, true, true>},
    {SYS_write, transfer<writeAt, false, false>},
    {SYS_writev, transfer<writeAt, true, false>},
    {SYS_pwrite64, transfer<writeAt, false, true>},
    {SYS_pwritev, transfer<writeAt, true, true>},
    {SYS_preadv2, transferWithFlags<readAt>},
    {SYS_pwritev2, transferWithFlags<writeAt>},
    {SYS_lseek, seek},
    {SYS_fallocate, allocate},
    {SYS_ftruncate,
     [](const Call &call) -> long {
       const OpenFile *file = usableFileOf(call.integer(0));
       if (!file)
         return -EBADF;
       return file->canWrite() ? truncateNode(*file->node, call[1]) : -EINVAL;
     }},
    {SYS_sendfile, sendFile},
    // As on a file system without it: callers fall back on read and write.
    {SYS_copy_file_range, refuseWith<EXDEV>},
});

} // namespace

std::uint64_t sizeOf(Parts parts) {
  std::uint64_t size = 0;
  for (const iovec &part : parts)
    size += std::min(part.iov_len, largestTransfer);
  return size;
}

long scatter(std::string_view bytes, Parts parts) {
  long total = 0;
  for (const iovec &part : parts)
    total +=
        copyOut(bytes.substr(total, part.iov_len), addressOf(part.iov_base));
  return total;
}

long truncateNode(Node &node, std::uint64_t size) {
  if (!node.is(S_IFREG) || static_cast<long>(size) < 0)
    return node.is(S_IFDIR) ? -EISDIR : -EINVAL;
  node.isSaved |= size == 0;
  if (!node.isSaved) {
    node.status.size = size;
    return 0;
  }
  takeSharedWrites(node);
  if (!resize(node, size))
    return refuse(ENOSPC);
  showInSharedMappings(node);
  return 0;
}

std::span<const Service> transferServices() { return services; }

} // namespace invivo::sandbox
