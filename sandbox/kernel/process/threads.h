// The guest's threads take turns on the worker's only one. A thread runs until
// it waits, has made some system calls or is told to by the input's schedule,
// so their order depends on nothing but the input.
#pragma once

#include "sandbox/kernel/process/process.h"

#include <linux/sched.h>
#include <ucontext.h>

namespace invivo::sandbox {

/// The guest's registers, as the signal handler will put them back.
struct Processor {
  ucontext_t &context;
  Address &threadPointer;

  /// The vector and floating-point state.
  std::span<char> extendedState() const;
};

/// While the kernel runs; null for a call that has not trapped.
inline constinit Processor *currentProcessor = nullptr;

enum class Wake : std::uint8_t { NotYet, Event, Deadline, Signal };

struct Wait {
  /// In place of a futex: any change to what any descriptor is ready for, or to
  /// a lock on a file.
  static constexpr Address descriptors = 1;
  /// Or any signal, even a blocked one.
  static constexpr Address anySignal = 2;

  Address event = 0;
  std::uint64_t deadline = never;
  bool hasBegun = false;
  Wake wake = Wake::NotYet;

  bool isOn() const { return hasBegun && wake == Wake::NotYet; }
};

/// A part of the extended state, where this processor has it.
struct StatePart {
  std::uint32_t number = 0;
  std::uint32_t offset = 0;
  std::string_view bytes;
};

struct Thread {
  long id = 0;
  /// In a ring.
  Thread *next = nullptr;
  /// It made the captured call.
  bool isCaller = false;
  /// Another from before the capture, and then whether it has yet to run.
  bool isCaptured = false;
  bool isAsCaptured = false;
  bool wasInCall = false;
  bool isInCall = false;
  bool hasEnded = false;
  Wait wait;
  /// Cleared and woken when it ends.
  Address idAddress = 0;
  std::uint64_t blockedSignals = 0;
  std::uint64_t pendingSignals = 0;
  /// Put back after a call that waits with a mask of its own.
  std::uint64_t maskBeforeSuspend = 0;
  bool isSuspending = false;
  stack_t signalStack{};

  /// While another runs.
  gregset_t registers{};
  Address threadPointer = 0;
  char *extendedState = nullptr;
  /// In its place while `isAsCaptured`.
  std::span<const StatePart> capturedState;
};

struct Threads {
  Thread *current = nullptr;
  std::uint32_t count = 1;
  std::uint32_t started = 0;
  /// Sleeps, yields and time-outs in which no other thread could run.
  std::uint32_t idleWaits = 0;
  std::uint32_t calls = 0;
  /// Taken or released in this turn.
  std::uint32_t locks = 0;
  /// The real process may have had others, which a snapshot lacks.
  bool mayLackSome = false;
  /// It is known to have had them.
  bool lacksSome = false;

  /// The input's; 0 for the usual order.
  std::uint16_t schedule = 0;
  /// A dialogue keeps that for the time after its first step.
  bool followsSchedule = true;
  /// The places so far where it could act, and those where it has.
  std::uint64_t choices = 0;
  std::uint32_t chosenSwitches = 0;
};

/// Those who are beyond the process, and act when it has nothing else to do.
class Outside {
public:
  /// No thread can run. Returns false to let time pass instead.
  virtual bool actWhileIdle() = 0;
  /// The guest has looked for input and found none, but does not wait.
  virtual void notePollInVain() = 0;

protected:
  ~Outside() = default;
};

inline constinit Outside *outside = nullptr;

inline constinit Threads *threads = nullptr;

inline Thread &currentThread() { return *threads->current; }

template <class Visit> void forEachThread(Visit visit) {
  Thread *thread = threads->current;
  do {
    thread = thread->next;
    visit(*thread);
  } while (thread != threads->current);
}

/// Whether anything but the running thread can happen.
bool hasCompany();

/// Says why the thread woke from this wait. Before that it says NotYet, and the
/// call is to return `suspended`. A wait that is repeated keeps its deadline.
Wake waitFor(Wait wait);
/// Returns how many threads it woke.
long wakeWaiters(Address event, long most = INT32_MAX);

/// What the threads wait for, when none can run.
struct Waits {
  bool onDescriptors = false;
  /// The earliest of all, and that of a thread which only sleeps.
  std::uint64_t deadline = never;
  std::uint64_t endOfSleep = never;
};
Waits surveyWaits();

/// A loop that polls for a missing thread or peer would only end with the time
/// limit.
inline constexpr std::uint32_t mostIdleWaits = 2000;

/// Ends the execution, as it waits for peers that have fallen silent.
[[noreturn]] void endAsIdle();
/// For the search for leaks.
void keepEndRegisters();

/// Of a ring of threads that each wait for the next: the one that waits for the
/// lowest mutex, and their number. Null if there is no ring.
std::pair<Thread *, std::uint32_t> findDeadlock();

long startThread(const clone_args &request);

/// The next that can run, which may take some time.
Thread &awaitThread();
/// To the next thread that can run. Where none can, time passes; where that
/// would not help, the execution ends.
void switchThread(Processor &processor);
/// After each system call, which takes a little time and may end a turn.
void shareProcessor(Processor &processor);
/// Whether that may switch after the next call. If not, this does all the rest.
bool mayEndTurn();
void countCall();
/// For hooks: a place where the schedule may let another thread run.
void offerTurn();
/// The system call by which that happens. Linux has none of that number.
inline constexpr long endTurnNumber = 511;

/// At each tick of the timer. Lets time pass and other threads run if this one
/// spins, or has gone on for long with no system call. False if nothing
/// changed.
bool interruptSpin(Processor &processor);
void resetSpinning();

bool canAnotherRun();
/// Whether running out of time can be put down to a thread that never ran.
bool mayBeWaitingForThread();

} // namespace invivo::sandbox
