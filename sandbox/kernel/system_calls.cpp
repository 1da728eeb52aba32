#include "sandbox/kernel/system_calls.h"

#include "sandbox/checks/heap.h"
#include "sandbox/guest/execution.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>

#include <cerrno>
#include <csignal>
#include <ctime>

namespace invivo::sandbox {
namespace {

using Arguments = std::array<long long, 6>;

constexpr std::uint64_t billion = 1'000'000'000;
/// Each look at the clock moves it, or waiting for it would never end.
constexpr std::uint64_t clockStep = 1'000'000;

constinit std::uint64_t elapsedNanoseconds = 0;
constinit std::uint64_t randomState = 0;

long refuse(long number, int error) {
  if (execution.refusedCall < 0)
    execution.refusedCall = number;
  return -error;
}

template <class T> long store(long long address, const T &value) {
  if (address != 0)
    *pointerAt<T>(address) = value;
  return 0;
}

timespec readClock(long long clock) {
  elapsedNanoseconds += clockStep;
  const bool isReal = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  const std::uint64_t now =
      (isReal ? identity.realNanoseconds : identity.monotonicNanoseconds) +
      elapsedNanoseconds;
  return {static_cast<time_t>(now / billion), static_cast<long>(now % billion)};
}

long sleepFor(long long duration) {
  const timespec &time = *pointerAt<timespec>(duration);
  elapsedNanoseconds += time.tv_sec * billion + time.tv_nsec;
  return 0;
}

long fillRandom(long long buffer, long long size) {
  for (std::uint8_t &byte : std::span(pointerAt(buffer), size)) {
    randomState = randomState * 6364136223846793005ULL + 1442695040888963407ULL;
    byte = randomState >> 56;
  }
  return size;
}

long swallow(long long descriptor, const void *bytes, std::size_t size) {
  if (static_cast<int>(descriptor) == 2)
    noteErrorOutput({static_cast<const char *>(bytes), size});
  return static_cast<long>(size);
}

long swallowAll(const Arguments &arguments) {
  long total = 0;
  for (const iovec &part : std::span(pointerAt<iovec>(arguments[1]),
                                     static_cast<unsigned>(arguments[2])))
    total += swallow(arguments[0], part.iov_base, part.iov_len);
  return total;
}

/// stdio asks this before its first write.
long describeStream(long number, long long descriptor, long long buffer) {
  if (static_cast<int>(descriptor) != 1 && static_cast<int>(descriptor) != 2)
    return refuse(number, EIO);
  struct stat status{};
  status.st_mode = S_IFIFO | 0600;
  status.st_blksize = pageSize;
  return store(buffer, status);
}

long mapAnonymous(const Arguments &arguments) {
  const std::uint64_t size = alignUp(arguments[1], pageSize);
  if (!(arguments[3] & MAP_ANONYMOUS) || (arguments[3] & MAP_FIXED) ||
      (arguments[2] & PROT_EXEC) || size == 0 || !heap.hasRoomFor(size))
    return refuse(SYS_mmap, ENOMEM);
  return static_cast<long>(heap.allocate(size, pageSize, true, "mmap"));
}

/// Anything but a whole mapping of this execution's just stays.
long unmap(Address address, std::uint64_t size) {
  const auto block = heap.findNear(address);
  if (block && !block->captured && !block->isFreed &&
      block->range.begin == address &&
      block->range.size() == alignUp(size, pageSize))
    heap.release(address, "munmap");
  return 0;
}

long serveFutex(const Arguments &arguments) {
  const long long operation = arguments[1] & FUTEX_CMD_MASK;
  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
    return 0;
  if (*pointerAt<int>(arguments[0]) != static_cast<int>(arguments[2]))
    return -EAGAIN;
  if (arguments[3] == 0)
    endExecution(Ending::Blocked);
  return refuse(SYS_futex, ETIMEDOUT);
}

long sendSignal(long number, long long target, long long signal) {
  if (static_cast<int>(target) != identity.processId &&
      static_cast<int>(target) != identity.threadId)
    return refuse(number, EPERM);
  switch (static_cast<int>(signal)) {
  case 0:
    return 0;
  case SIGABRT:
  case SIGILL:
  case SIGTRAP:
    reportFault({.kind = Fault::Abort});
  case SIGSEGV:
  case SIGBUS:
    reportFault({.kind = Fault::Segv});
  case SIGFPE:
    reportFault({.kind = Fault::Fpe});
  default:
    return refuse(number, EPERM);
  }
}

long describeHandler(const Arguments &arguments) {
  const auto signal = static_cast<unsigned>(arguments[0]);
  if (signal - 1 >= identity.signals->actions.size())
    return -EINVAL;
  return store(arguments[2], identity.signals->actions[signal - 1]);
}

int errorFor(long number) {
  switch (number) {
  case SYS_open:
  case SYS_openat:
  case SYS_creat:
  case SYS_stat:
  case SYS_lstat:
  case SYS_access:
  case SYS_readlink:
  case SYS_unlink:
  case SYS_unlinkat:
  case SYS_rename:
  case SYS_mkdir:
  case SYS_rmdir:
  case SYS_chdir:
  case SYS_execve:
  case SYS_socket:
  case SYS_connect:
    return EACCES;
  case SYS_read:
  case SYS_readv:
  case SYS_pread64:
    return EIO;
  case SYS_fork:
  case SYS_vfork:
  case SYS_clone:
    return EAGAIN;
  case SYS_mremap:
    return ENOMEM;
  default:
    return ENOSYS;
  }
}

} // namespace

void resetKernel() { elapsedNanoseconds = randomState = 0; }

long serveSystemCall(long number, const Arguments &arguments) {
  switch (number) {
  case SYS_exit:
  case SYS_exit_group:
    endExecution(Ending::Exited);
  case SYS_pause:
    endExecution(Ending::Blocked);
  case SYS_futex:
    return serveFutex(arguments);

  case SYS_write:
  case SYS_pwrite64:
    return swallow(arguments[0], pointerAt(arguments[1]), arguments[2]);
  case SYS_writev:
    return swallowAll(arguments);
  case SYS_fstat:
    return describeStream(number, arguments[0], arguments[1]);
  case SYS_newfstatat:
    return arguments[1] != 0 && *pointerAt(arguments[1]) != 0
               ? refuse(number, EACCES)
               : describeStream(number, arguments[0], arguments[2]);
  case SYS_ioctl:
    return -ENOTTY;

  case SYS_mmap:
    return mapAnonymous(arguments);
  case SYS_munmap:
    return unmap(arguments[0], arguments[1]);
  case SYS_mprotect:
  case SYS_madvise:
    // It has no effect, which the guest may trip over later.
    refuse(number, 0);
    return 0;
  case SYS_brk:
    return refuse(number, 0);

  case SYS_getpid:
    return identity.processId;
  case SYS_gettid:
    return identity.threadId;
  case SYS_getuid:
  case SYS_geteuid:
    return identity.userId;
  case SYS_getgid:
  case SYS_getegid:
    return identity.groupId;
  case SYS_getrandom:
    return fillRandom(arguments[0], arguments[1]);

  case SYS_clock_gettime:
    return store(arguments[1], readClock(static_cast<int>(arguments[0])));
  case SYS_clock_getres:
    return store(arguments[1], timespec{0, 1});
  case SYS_gettimeofday: {
    const timespec now = readClock(CLOCK_REALTIME);
    return store(arguments[0], timeval{now.tv_sec, now.tv_nsec / 1000});
  }
  case SYS_time: {
    const time_t now = readClock(CLOCK_REALTIME).tv_sec;
    store(arguments[0], now);
    return now;
  }
  case SYS_nanosleep:
    return sleepFor(arguments[0]);
  case SYS_clock_nanosleep:
    return arguments[1] & TIMER_ABSTIME ? 0 : sleepFor(arguments[2]);

  case SYS_kill:
  case SYS_tkill:
    return sendSignal(number, arguments[0], arguments[1]);
  case SYS_tgkill:
    return sendSignal(number, arguments[1], arguments[2]);
  case SYS_rt_sigaction:
    return describeHandler(arguments);
  case SYS_rt_sigprocmask:
    return store(arguments[2], identity.signals->blocked);

  case SYS_close:
  case SYS_fsync:
  case SYS_fdatasync:
  case SYS_sched_yield:
    return 0;
  default:
    return refuse(number, errorFor(number));
  }
}

} // namespace invivo::sandbox
