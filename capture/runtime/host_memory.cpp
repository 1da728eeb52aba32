#include "capture/runtime/host_memory.h"

#include "capture/runtime/interposition.h"
#include "capture/runtime/protocol.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <optional>
#include <utility>

namespace invivo::runtime {
namespace {

/// Until then no answer is kept, so that even a protection which is changed
/// behind the C library's back is seen.
constexpr std::uint64_t probesBeforeKeeping = 1024;

struct Answer {
  Address page;
  std::uint64_t epoch;
};

/// Guards all that follows.
constinit SpinLock readLock;
constinit std::uint64_t allProbes = 0;
/// Mapped at their first use, as most processes never get so far.
constexpr std::size_t answerCount = 1 << 13;
constinit Answer *answers = nullptr;

constinit std::atomic<std::uint64_t> epoch = 1;
constinit std::atomic<unsigned> changesUnderWay = 0;
/// Access to such pages changes with no call at all.
constinit std::atomic<bool> usesProtectionKeys = false;
constinit thread_local bool isReading = false;

/// For its lifetime, memory may become unreadable.
struct Change {
  Change() {
    ++changesUnderWay;
    // Waits for a reader in another thread; later ones see the count.
    if (!isReading && readLock.lockPatiently())
      readLock.unlock();
  }
  ~Change() {
    ++epoch;
    --changesUnderWay;
  }
  Change(const Change &) = delete;
  Change &operator=(const Change &) = delete;
};

bool takesMemoryAway(long number) {
  return number == SYS_mprotect || number == SYS_pkey_mprotect ||
         number == SYS_munmap || number == SYS_mmap || number == SYS_madvise ||
         number == SYS_mremap;
}

template <class... Arguments>
long unseenSyscall(long number, Arguments... arguments) {
  const std::array<long, 4> words = {static_cast<long>(arguments)...};
  return rawSyscall(number, words[0], words[1], words[2], words[3], 0,
                    protocol::ownCallMark);
}

constexpr std::array faults = {SIGSEGV, SIGBUS};

/// Under stateLock.
constinit unsigned guardedThreads = 0;
constinit std::array<SignalAction, faults.size()> hostsActions{};
constinit thread_local void **onFault = nullptr;

void restoreHostsActions() {
  for (std::size_t i = 0; i < faults.size(); ++i)
    unseenSyscall(SYS_rt_sigaction, faults[i], addressOf(&hostsActions[i]), 0,
                  8);
}

void handleFault(int number, siginfo_t *details, void *context) {
  if (onFault && details->si_code > 0)
    __builtin_longjmp(onFault, 1);
  // It is the host's, in another thread.
  const SignalAction &action = hostsActions[number == faults[0] ? 0 : 1];
  if (action.handler > addressOf(SIG_IGN)) {
    pointerAt<void(int, siginfo_t *, void *)>(action.handler)(number, details,
                                                              context);
    return;
  }
  restoreHostsActions();
  if (details->si_code <= 0)
    rawSyscall(SYS_tkill, rawSyscall(SYS_gettid), number);
}

[[gnu::naked]] void returnFromHandler() { asm("movq $15, %rax; syscall"); }

bool addGuardedThread() {
  if (!stateLock.lockPatiently())
    return false;
  constexpr std::uint64_t hasRestorer = 0x0400'0000;
  const SignalAction ours{addressOf(&handleFault),
                          SA_SIGINFO | SA_ONSTACK | SA_NODEFER | hasRestorer,
                          addressOf(&returnFromHandler)};
  if (guardedThreads++ == 0)
    for (std::size_t i = 0; i < faults.size(); ++i)
      unseenSyscall(SYS_rt_sigaction, faults[i], addressOf(&ours),
                    addressOf(&hostsActions[i]), 8);
  stateLock.unlock();
  return true;
}

void dropGuardedThread() {
  const StateGuard guard;
  if (--guardedThreads > 0)
    return;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    SignalAction replaced{};
    unseenSyscall(SYS_rt_sigaction, faults[i], addressOf(&hostsActions[i]),
                  addressOf(&replaced), 8);
    // Another thread has set its own meanwhile.
    if (replaced.handler != addressOf(&handleFault))
      unseenSyscall(SYS_rt_sigaction, faults[i], addressOf(&replaced), 0, 8);
  }
}

[[gnu::noinline]] void runUntilFault(void (*work)(void *), void *context) {
  std::array<void *, 5> place{};
  onFault = place.data();
  if (__builtin_setjmp(place.data()) == 0)
    work(context);
  onFault = nullptr;
}

} // namespace

MemoryReader::MemoryReader() {
  const bool wasReading = std::exchange(isReading, true);
  isLocked = !wasReading && readLock.lockSoon();
  if (isLocked && changesUnderWay > 0) {
    readLock.unlock();
    isLocked = false;
  }
  isReading = wasReading || isLocked;
}

MemoryReader::~MemoryReader() {
  if (!isLocked)
    return;
  readLock.unlock();
  isReading = false;
}

bool MemoryReader::isReadable(Address page) {
  Answer *answer = answers && !usesProtectionKeys
                       ? &answers[page / pageSize % answerCount]
                       : nullptr;
  if (answer && answer->page == page && answer->epoch == epoch)
    return true;
  ++probes;
  if (++allProbes == probesBeforeKeeping)
    answers = mapUnsaved<Answer>(answerCount);
  // Linux reads the new mask before it finds that the request is invalid.
  if (unseenSyscall(SYS_rt_sigprocmask, -1, page, 0, 8) != -EINVAL)
    return false;
  if (answer)
    *answer = {page, epoch};
  return true;
}

std::uint64_t MemoryReader::readable(Address start, std::uint64_t size) {
  Address page = alignDown(start, pageSize);
  while (page < start + size && isReadable(page))
    page += pageSize;
  return page <= start ? 0 : std::min(page - start, size);
}

void runGuarded(void (*work)(void *), void *context) {
  std::uint64_t others = ~0ULL;
  for (const int number : faults)
    others &= ~(1ULL << (number - 1));
  std::uint64_t blocked = 0;
  unseenSyscall(SYS_rt_sigprocmask, SIG_SETMASK, addressOf(&others),
                addressOf(&blocked), 8);
  if (addGuardedThread()) {
    runUntilFault(work, context);
    dropGuardedThread();
  }
  unseenSyscall(SYS_rt_sigprocmask, SIG_SETMASK, addressOf(&blocked), 0, 8);
}

void removeFaultHandler() {
  if (std::exchange(guardedThreads, 0) > 0)
    restoreHostsActions();
}

namespace {

/// Looking for these could allocate, and so come back here. Until they are
/// found, the plain system call stands in.
constinit decltype(&::mprotect) nextMprotect = nullptr;
constinit decltype(&::pkey_mprotect) nextPkeyMprotect = nullptr;
constinit decltype(&::munmap) nextMunmap = nullptr;
constinit decltype(&::madvise) nextMadvise = nullptr;
constinit decltype(&::mmap) nextMmap = nullptr;
constinit decltype(&::mmap64) nextMmap64 = nullptr;
constinit decltype(&::syscall) nextSyscall = nullptr;

[[gnu::constructor]] void findNextFunctions() {
  const auto find = []<class Pointer>(Pointer &next, const char *name) {
    next = reinterpret_cast<Pointer>(dlsym(RTLD_NEXT, name));
  };
  find(nextMprotect, "mprotect");
  find(nextPkeyMprotect, "pkey_mprotect");
  find(nextMunmap, "munmap");
  find(nextMadvise, "madvise");
  find(nextMmap, "mmap");
  find(nextMmap64, "mmap64");
  find(nextSyscall, "syscall");
}

/// `next` is given the number too if it is `syscall`.
template <class Function, class... Arguments>
long forward(Function *next, long number, Arguments... arguments) {
  std::optional<Change> change;
  if (takesMemoryAway(number))
    change.emplace();
  if (number == SYS_pkey_mprotect)
    usesProtectionKeys = true;
  if (next) {
    if constexpr (std::is_same_v<Function, decltype(::syscall)>)
      return next(number, arguments...);
    else if constexpr (std::is_pointer_v<decltype(next(arguments...))>)
      return static_cast<long>(addressOf(next(arguments...)));
    else
      return next(arguments...);
  }
  const long result = rawSyscall(number, arguments...);
  constexpr long lastError = 4095;
  if (result >= 0 || result < -lastError)
    return result;
  errno = static_cast<int>(-result);
  return -1;
}

/// The threads that held these are not in the child.
[[gnu::constructor]] void resetAtForks() {
  pthread_atfork(nullptr, nullptr, [] {
    readLock.unlock();
    changesUnderWay = 0;
    removeFaultHandler();
  });
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-*)
EXPORT int mprotect(void *start, std::size_t size, int protection) noexcept {
  return static_cast<int>(
      forward(nextMprotect, SYS_mprotect, start, size, protection));
}
EXPORT int pkey_mprotect(void *start, std::size_t size, int protection,
                         int key) noexcept {
  return key == -1
             ? mprotect(start, size, protection)
             : static_cast<int>(forward(nextPkeyMprotect, SYS_pkey_mprotect,
                                        start, size, protection, key));
}
EXPORT int munmap(void *start, std::size_t size) noexcept {
  return static_cast<int>(forward(nextMunmap, SYS_munmap, start, size));
}
EXPORT int madvise(void *start, std::size_t size, int advice) noexcept {
  return static_cast<int>(
      forward(nextMadvise, SYS_madvise, start, size, advice));
}
EXPORT void *mmap(void *start, std::size_t size, int protection, int flags,
                  int descriptor, off_t offset) noexcept {
  return pointerAt(forward(nextMmap, SYS_mmap, start, size, protection, flags,
                           descriptor, offset));
}
EXPORT void *mmap64(void *start, std::size_t size, int protection, int flags,
                    int descriptor, off_t offset) noexcept {
  return pointerAt(forward(nextMmap64, SYS_mmap, start, size, protection, flags,
                           descriptor, offset));
}
EXPORT long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  va_list list;
  va_start(list, number);
  for (long &word : words)
    word = va_arg(list, long);
  va_end(list);
  return forward(nextSyscall, number, words[0], words[1], words[2], words[3],
                 words[4], words[5]);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-*)

} // namespace invivo::runtime
