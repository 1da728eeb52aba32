// One run of guest code: entering it, and every way of leaving it.
//
// Rules for all of invivo_sandbox_core: it runs in signal handlers or with the
// guest's thread pointer, and may be abandoned at any instruction by the timer.
// So no exceptions, allocation, locks, errno or thread-locals, and system calls
// only inside a RunnerScope, which also holds the timer off.
#pragma once

#include "capture/image/machine_state.h"

#include <string_view>

namespace invivo::sandbox {

enum class Ending : std::uint8_t {
  Returned,
  /// An exception or a longjmp went past the point, into the host.
  Escaped,
  Exited,
  /// It waits for a thread that only the real process had.
  Blocked,
  /// It needs something that the sandbox cannot give. No fault of the guest's.
  Abandoned,
  Faulted,
};

enum class Fault : std::uint8_t {
  PoisonedAccess,
  NegativeSize,
  DoubleFree,
  BadFree,
  Segv,
  StackOverflow,
  Fpe,
  Abort,
  Timeout,
  OutOfMemory,
};

enum class Access : std::uint8_t { Unknown, Read, Write };

struct Trace {
  struct Frame {
    /// Within the instruction that was running, or calling.
    Address address;
    Address functionStart;
  };
  std::size_t depth = 0;
  std::array<Frame, 256> frames{};
};

struct FaultDetails {
  Fault kind = Fault::Segv;
  Address address = 0;
  std::uint64_t size = 0;
  Access access = Access::Unknown;
  /// The C library function in which we found it, if any.
  const char *function = nullptr;
};

struct Execution {
  Ending ending = Ending::Returned;
  FaultDetails fault;
  Trace trace;
  /// The first system call that was made to fail, or -1.
  long refusedCall = -1;
  /// The last of what the guest wrote on standard error.
  std::array<char, 512> errorOutput{};
  std::size_t errorOutputSize = 0;
  /// Processor time so far.
  std::uint64_t microseconds = 0;
};

/// The current execution, or else the last one.
inline constinit Execution execution;

/// The guest's stack: from its limit up to the point's entry.
inline constinit AddressRange guestStack;
/// Where the host's frames above it end.
inline constinit Address guestStackTop = 0;

/// Calls `target` with those registers and returns when the execution ends.
void runGuest(const Registers &registers, Address target);

bool isGuestRunning();

[[noreturn]] void endExecution(Ending ending);
[[noreturn]] void reportFault(const FaultDetails &fault);

/// Records the guest's current call stack.
void recordTrace(Trace &trace);

void noteErrorOutput(std::string_view text);

/// An .eh_frame with which the guest's unwinder finds that an exception has
/// reached the point's caller.
Address escapeUnwindTable();

/// For its lifetime, system calls are real and the thread pointer is ours.
class RunnerScope {
public:
  RunnerScope();
  ~RunnerScope();
  RunnerScope(const RunnerScope &) = delete;
  RunnerScope &operator=(const RunnerScope &) = delete;

  /// Whether guest code was running when it began.
  bool interruptedGuest() const;

private:
  std::uint8_t selector;
  Address threadPointer;
};

} // namespace invivo::sandbox
