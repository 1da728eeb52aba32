#include "sandbox/kernel/files/locks.h"

#include "sandbox/kernel/process/process.h"
#include "sandbox/kernel/process/threads.h"

#include <sys/file.h>
#include <unistd.h>

namespace invivo::sandbox {

struct Lock {
  /// Null for the process's own.
  const OpenFile *owner = nullptr;
  /// The two kinds know nothing of each other.
  bool isFlock = false;
  bool isExclusive = false;
  AddressRange range;
  Lock *next = nullptr;
};

namespace {

constexpr AddressRange wholeFile = {0, UINT64_MAX};

const Lock *findConflict(const Node &node, const Lock &wanted) {
  const Lock *lock = node.locks;
  while (lock &&
         !(lock->isFlock == wanted.isFlock && lock->owner != wanted.owner &&
           lock->range.overlaps(wanted.range) &&
           (lock->isExclusive || wanted.isExclusive)))
    lock = lock->next;
  return lock;
}

/// Takes its range out of all that its owner holds.
void release(Node &node, const Lock &part) {
  for (Lock **link = &node.locks; *link;) {
    Lock &lock = **link;
    if (lock.isFlock != part.isFlock || lock.owner != part.owner ||
        !lock.range.overlaps(part.range)) {
      link = &lock.next;
      continue;
    }
    if (lock.range.end > part.range.end) {
      lock.next = &make(lock);
      lock.next->range.begin = part.range.end;
    }
    if (lock.range.begin < part.range.begin)
      lock.range.end = part.range.begin;
    else
      *link = lock.next;
    wakeWaiters(Wait::descriptors);
  }
}

long acquire(Node &node, Lock wanted, bool waits) {
  if (findConflict(node, wanted))
    return !waits                                         ? -EAGAIN
           : waitFor({Wait::descriptors}) == Wake::Signal ? interrupted
                                                          : suspended;
  release(node, wanted);
  wanted.next = node.locks;
  node.locks = &make(wanted);
  return 0;
}

} // namespace

long lockWholeFile(const Call &call) {
  const int operation = call.integer(1) & ~LOCK_NB;
  if (operation != LOCK_SH && operation != LOCK_EX && operation != LOCK_UN)
    return -EINVAL;
  const OpenFile *file = usableFileOf(call.integer(0));
  if (!file)
    return -EBADF;
  const Lock wanted{file, true, operation == LOCK_EX, wholeFile};
  // Linux gives up the old lock even if it cannot have the new one.
  release(*file->node, wanted);
  return operation == LOCK_UN
             ? 0
             : acquire(*file->node, wanted, !(call[1] & LOCK_NB));
}

long lockRange(OpenFile &file, int command, struct flock &request) {
  const bool asks = command == F_GETLK || command == F_OFD_GETLK;
  const bool isOfOpenFile = command >= F_OFD_GETLK;
  const short type = request.l_type;
  const std::int64_t start =
      request.l_start + static_cast<std::int64_t>(request.l_whence == SEEK_CUR
                                                      ? file.offset
                                                  : request.l_whence == SEEK_END
                                                      ? file.node->status.size
                                                      : 0);
  const std::int64_t first = start + std::min<std::int64_t>(request.l_len, 0);
  if (static_cast<unsigned>(request.l_whence) > SEEK_END || first < 0 ||
      (type != F_RDLCK && type != F_WRLCK && (asks || type != F_UNLCK)) ||
      (isOfOpenFile && request.l_pid != 0))
    return -EINVAL;
  const Lock wanted{isOfOpenFile ? &file : nullptr,
                    false,
                    type == F_WRLCK,
                    {static_cast<Address>(first),
                     request.l_len == 0 ? wholeFile.end
                                        : static_cast<Address>(std::max(
                                              start, start + request.l_len))}};
  if (asks) {
    if (const Lock *held = findConflict(*file.node, wanted))
      request = {.l_type =
                     static_cast<short>(held->isExclusive ? F_WRLCK : F_RDLCK),
                 .l_whence = SEEK_SET,
                 .l_start = static_cast<off_t>(held->range.begin),
                 .l_len = static_cast<off_t>(
                     held->range.end == wholeFile.end ? 0 : held->range.size()),
                 .l_pid = held->owner ? -1 : static_cast<pid_t>(process->id)};
    else
      request.l_type = F_UNLCK;
    return 0;
  }
  if (type == F_UNLCK) {
    release(*file.node, wanted);
    return 0;
  }
  if (!(type == F_WRLCK ? file.canWrite() : file.canRead()))
    return -EBADF;
  return acquire(*file.node, wanted,
                 command == F_SETLKW || command == F_OFD_SETLKW);
}

void releaseLocks(const OpenFile &file) {
  release(*file.node, {.range = wholeFile});
  if (file.references == 0)
    for (const bool isFlock : {false, true})
      release(*file.node, {&file, isFlock, false, wholeFile});
}

} // namespace invivo::sandbox
