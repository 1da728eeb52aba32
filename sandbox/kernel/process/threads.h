// The guest's threads take turns on the worker's only one. A thread runs until
// it waits or has made some system calls, so their order depends on nothing but
// the input.
#pragma once

#include "sandbox/kernel/process/process.h"

#include <ucontext.h>

namespace invivo::sandbox {

/// The guest's registers, as the signal handler will put them back.
struct Processor {
  ucontext_t &context;
  Address &threadPointer;

  /// The vector and floating-point state.
  std::span<char> extendedState() const;
};

/// While the kernel runs.
inline constinit Processor *currentProcessor = nullptr;

enum class Wake : std::uint8_t { NotYet, Event, Deadline, Signal };

struct Wait {
  /// In place of a futex: any change to any pipe, or to a lock on a file.
  static constexpr Address pipes = 1;
  /// Or any signal, even a blocked one.
  static constexpr Address anySignal = 2;

  Address event = 0;
  std::uint64_t deadline = never;
  bool hasBegun = false;
  Wake wake = Wake::NotYet;
};

struct Thread {
  long id = 0;
  /// In a ring.
  Thread *next = nullptr;
  bool isCaptured = false;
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
};

struct Threads {
  Thread *current = nullptr;
  std::uint32_t count = 1;
  std::uint32_t started = 0;
  /// Sleeps, yields and time-outs in which no other thread could run.
  std::uint32_t idleWaits = 0;
  std::uint32_t calls = 0;
  /// The real process may have had others, which a snapshot lacks.
  bool mayLackSome = false;
  /// It is known to have had them.
  bool lacksSome = false;
};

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

/// To the next thread that can run. Where none can, time passes; where that
/// would not help, the execution ends.
void switchThread(Processor &processor);
/// After each system call, which takes a little time and may end a turn.
void shareProcessor(Processor &processor);

/// At each tick of the timer. Lets time pass and other threads run if this one
/// spins, or has gone on for long with no system call. False if nothing
/// changed.
bool interruptSpin(Processor &processor);
void resetSpinning();

/// Whether running out of time can be put down to a thread that never ran.
bool mayBeWaitingForThread();

} // namespace invivo::sandbox
