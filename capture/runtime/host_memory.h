// Reading memory of the host's that may be protected, unmapped or junk, as if
// by a debugger: the host must never notice.
#pragma once

#include "capture/runtime/spin_lock.h"
#include "typesys/support/address.h"

#include <sys/mman.h>

namespace invivo::runtime {

/// Zeros, which a forked child gets afresh and so no snapshot holds. Null if
/// there is no memory.
template <class T> T *mapUnsaved(std::size_t count = 1) {
  const long start =
      rawSyscall(SYS_mmap, 0, count * sizeof(T), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start < 0)
    return nullptr;
  rawSyscall(SYS_madvise, start, count * sizeof(T), MADV_WIPEONFORK);
  return pointerAt<T>(start);
}

/// While it lives, no other thread takes memory away through the C library.
///
/// The kernel is asked about each page. A process that has asked often keeps
/// the answers, until it changes any protection or mapping.
class MemoryReader {
public:
  MemoryReader();
  ~MemoryReader();
  MemoryReader(const MemoryReader &) = delete;
  MemoryReader &operator=(const MemoryReader &) = delete;

  /// False if another thread, or the code that a signal has interrupted, is in
  /// the way. Nothing may then be read.
  explicit operator bool() const { return isLocked; }

  /// How many of the bytes from `start` on can be read.
  std::uint64_t readable(Address start, std::uint64_t size);

  /// The system calls that this has cost.
  std::uint64_t probes = 0;

private:
  bool isReadable(Address page);

  bool isLocked;
};

/// Calls `work`, and cuts it short if it faults. It must hold no lock where it
/// can. This takes several system calls.
void runGuarded(void (*work)(void *), void *context);

/// In a snapshot's child, which lacks the thread that may be in runGuarded.
void removeFaultHandler();

} // namespace invivo::runtime
