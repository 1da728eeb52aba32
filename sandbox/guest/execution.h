// What is known of one execution, as plain values. The guest is the captured
// program, and an execution is one run of it from the snapshot.
#pragma once

#include "capture/image/machine_state.h"

#include <span>
#include <string_view>

namespace invivo::sandbox {

enum class Ending : std::uint8_t {
  Returned,
  /// An exception or a longjmp went past the point, into the host.
  Escaped,
  Exited,
  /// By a signal that it sent itself, and that is no sign of a bug.
  Killed,
  /// The last thread that the snapshot has came to its end.
  ThreadEnded,
  OutOfSteps,
  /// After the call, and still taking steps, so not stuck in one place.
  OutOfTime,
  /// It waits for a thread or an event that only the real process had.
  Blocked,
  /// It waits for its peers, which have nothing more to say.
  Idle,
  /// It needs something that the sandbox cannot give. No fault of the guest's.
  Abandoned,
  /// It is about to use a file that `Node::isAwaited`, or a dialogue's awaited
  /// step.
  AtInput,
  Faulted,
};

enum class Fault : std::uint8_t {
  PoisonedAccess,
  NegativeSize,
  DoubleFree,
  BadFree,
  /// Such as free of a block from new.
  WrongRelease,
  /// A sized delete with another size than the block's.
  WrongDeleteSize,
  Overlap,
  Segv,
  StackOverflow,
  Fpe,
  Abort,
  Timeout,
  OutOfMemory,
  /// These only happen where `traps` asks for them. A leak is at the block's
  /// allocation.
  Leak,
  Undefined,
  OutOfBounds,
  /// The place where a Variation has made a difference.
  Uninitialised,
  /// Threads wait for each other's mutexes, in a ring of `size`.
  Deadlock,
};

/// What a varied value has made a difference to. finding.json has the letters.
enum class Use : char {
  Branch = 'b',
  Location = 'a',
  Size = 's',
  /// What a function of the C library looks at.
  Argument = 'v',
  Output = 'w',
  Result = 'r',
  /// Code without checks has failed on it.
  Crash = 'x',
};

enum class Access : std::uint8_t { Unknown, Read, Write };

struct Trace {
  struct Frame {
    /// Within the instruction that was running, or calling.
    Address address;
    Address functionStart;
    /// The stack pointer once the frame's callee has returned.
    Address stackPointer;
  };
  std::size_t depth = 0;
  /// It ends at the point, so the captured callers come next.
  bool isWithinCall = true;
  std::array<Frame, 256> frames{};
};

struct FaultDetails {
  Fault kind = Fault::Segv;
  Address address = 0;
  std::uint64_t size = 0;
  Access access = Access::Unknown;
  /// The C library function in which we found it, if any.
  const char *function = nullptr;
  /// The source of an overlapping copy.
  AddressRange source;
  /// The guest protected the page itself, and has a handler for the fault.
  bool mayBeMeant = false;
  /// For OutOfMemory: if not 0, the trace is of the call that holds this much.
  std::uint64_t heaviestBytes = 0;
  /// An Operation for Undefined, with the width as `size`. An Overrun for
  /// OutOfBounds, with `address` as the offset in the member or the distance
  /// from the container's elements. A Use for Uninitialised.
  char operation = 0;
  /// For OutOfBounds, the first is the member's size.
  std::array<std::int64_t, 2> operands{};
  /// Of that member or container.
  const char *name = nullptr;
  /// For Abort: the processor does not have it, and it is no trap.
  bool isUnknownInstruction = false;
};

/// A system call that was made to fail, though a real system might have done
/// it.
struct Refusal {
  long number = 0;
  bool isAfterCall = false;
  /// It failed only as the image does not say whether the path exists.
  bool isOfUnknownPath = false;
  /// The kernel can make up an answer that is a success.
  bool canBeGranted = false;
  std::size_t pathSize = 0;
  std::array<char, 256> pathBytes{};

  /// As far as it fits; empty for none.
  std::string_view path() const { return {pathBytes.data(), pathSize}; }
  /// The same call on the same path.
  bool isAmong(std::span<const Refusal> others) const {
    for (const Refusal &other : others)
      if (number == other.number && path() == other.path())
        return true;
    return false;
  }
};

/// The return addresses of the checks that have failed without ending the
/// execution, each once.
struct Places {
  std::array<Address, 64> addresses{};
  std::size_t count = 0;

  std::span<const Address> all() const { return {addresses.data(), count}; }
  void add(Address place) {
    for (const Address known : all())
      if (known == place)
        return;
    if (count < addresses.size())
      addresses[count++] = place;
  }
};

struct Execution {
  Ending ending = Ending::Returned;
  FaultDetails fault;
  Trace trace;
  /// For Exited, Killed and an abort, as a shell gives it.
  int status = 0;
  /// Each once, in order.
  std::array<Refusal, 16> refused{};
  std::size_t refusedCount = 0;
  /// The last of what the guest wrote on standard error.
  std::array<char, 512> errorOutput{};
  std::size_t errorOutputSize = 0;
  /// A thread spun until the timer noticed, so its counts will not repeat.
  bool hasSpun = false;
  /// Another thread has run.
  bool hasSwitched = false;
  /// By hand, in a new mapping or large block, whose shadow no checkpoint has.
  bool hasPoisonedAfar = false;
  /// Processor time so far.
  std::uint64_t microseconds = 0;
  /// Each of these is a fault, which Traps::undefined shows.
  Places undefined;
  /// Undefined arithmetic that is only a fault if its result matters.
  Places overflows;

  bool hasFault(Fault kind) const {
    return ending == Ending::Faulted && fault.kind == kind;
  }
  /// Whether or not that is a finding.
  bool hasRunOutOfTime() const {
    return ending == Ending::OutOfTime || hasFault(Fault::Timeout);
  }
  /// It waited in vain, or needed something that the sandbox lacks.
  bool isUnfinished() const {
    return ending == Ending::Blocked || ending == Ending::Abandoned;
  }
  std::string_view lastErrors() const {
    return {errorOutput.data(), errorOutputSize};
  }
  std::span<const Refusal> refusedCalls() const {
    return std::span(refused).first(refusedCount);
  }
};

/// How far executions go, and how far the current one has come. switch.S knows
/// the offsets.
struct Continuation {
  static constexpr std::int64_t unbounded = INT64_MAX;
  static constexpr std::uint64_t noResult = 0x6e6f'7265'7375'6c74;

  /// Metered code counts it down, and ends the execution below zero.
  std::int64_t stepsLeft = unbounded;
  /// The steps that are allowed once the call is over.
  std::int64_t allowance = unbounded;
  /// The value of `stepsLeft` at the end of the call.
  std::int64_t stepsLeftByCall = unbounded;
  Address hostReturn = 0;
  bool goesOn = false;
  bool hasLeftCall = false;
  /// What the call left in rax, or noResult if it has not returned.
  std::uint64_t result = noResult;
  /// Added to that: what earlier calls have returned for pieces of its data.
  std::uint64_t earlierResults = 0;
  /// The steps that are allowed within the call.
  std::int64_t callAllowance = unbounded;
  /// A driver makes the call, so an exception is one way for it to end.
  bool isSynthesized = false;
  /// Steps stand for time, so fresh memory and unwinding cost what they take.
  /// Stored bounds count without that.
  bool weighsByTime = false;

  std::uint64_t stepsOfCall() const {
    return callAllowance - (hasLeftCall ? stepsLeftByCall : stepsLeft);
  }
  std::uint64_t stepsAfterCall() const {
    return hasLeftCall ? allowance - stepsLeft : 0;
  }
};
static_assert(offsetof(Continuation, hostReturn) == 24 &&
              offsetof(Continuation, hasLeftCall) == 33 &&
              offsetof(Continuation, earlierResults) == 48);

/// What an execution still held when it returned, escaped, exited or fell idle.
/// switch.S knows the offsets.
struct EndRegisters {
  /// rax and rdx.
  std::array<std::uint64_t, 2> results;
  std::array<std::uint64_t, 6> calleeSaved;
  /// 0 after any other ending.
  Address stackPointer;
};

/// Other values for what the language leaves undefined.
struct Variation {
  static constexpr std::uint64_t all = UINT64_MAX;

  enum class Subject : std::uint8_t {
    None,
    /// New blocks and variables start with other bytes, in any code.
    Fill,
    /// These two need unoptimised code, and take two runs. The second ends as
    /// Fault::Uninitialised where it first differs.
    Memory,
    Arithmetic
  };
  Subject subject = Subject::None;
  /// Only the first so many blocks, variables or operations are varied, and of
  /// the last of those only the first so many bytes.
  std::uint64_t origins = all;
  std::uint64_t bytes = all;
  /// Unless it is `all`, both runs end once so many values are compared, or as
  /// many as can be.
  std::uint64_t values = all;

  /// With no more of each run than is compared.
  static Variation brief(Subject subject) {
    return {subject, all, all, all - 1};
  }

  bool takesTwoRuns() const { return subject >= Subject::Memory; }
};

/// Where to end an execution that has been seen before, to learn more of it.
/// Allocations are counted from 1.
struct Traps {
  std::uint32_t leakedAllocation = 0;
  Address undefined = 0;
  /// After this allocation, or the release of this block, the execution ends as
  /// Returned once the call returns whose return address is at `returnSlot`.
  std::uint32_t afterAllocation = 0;
  Address afterRelease = 0;
  Address returnSlot = 0;
  /// The execution ends as a leak, with the return slot for an address, where a
  /// function gives its caller a pointer into this block.
  AddressRange handedBlock;
  /// Except for these calls, by `callKey`.
  std::span<const Address> passedCalls;
  /// An exception is caught just outside the point, whatever the host would do.
  /// The trace is then of its throw, as it is of a jump that goes there.
  bool catchesEscapes = false;
  /// These system calls succeed, with a made-up answer.
  std::span<const Refusal> granted;
  /// Every system call traps, so that the execution can go on from one later.
  bool trapsAllCalls = false;
  Variation variation;

  /// Whether any can end or change an execution before the call is left.
  bool actWithinCall() const {
    return leakedAllocation != 0 || undefined != 0 || returnSlot != 0 ||
           handedBlock.size() > 0 || !granted.empty() || trapsAllCalls ||
           variation.takesTwoRuns();
  }
};

/// Tells calls apart by where they are made and how deep in the stack.
inline Address callKey(Address returnSlot) {
  return returnSlot * 31 + *pointerAt<Address>(returnSlot);
}

} // namespace invivo::sandbox
