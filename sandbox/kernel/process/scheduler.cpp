// Waiting, waking and switching.
#include "sandbox/kernel/process/guest_signals.h"
#include "sandbox/kernel/process/threads.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/page_journal.h"

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

/// A loop that polls for a missing thread would only end with the time limit.
constexpr std::uint32_t mostIdleWaits = 2000;

/// A quarter of a second. Only beyond that does the order depend on the clock.
constexpr std::size_t ticksInTurn = 25;

constinit std::array<std::uint64_t, 16> recentStates{};
constinit std::size_t recentCount = 0;

/// Wakes it if its time has come.
bool canRun(Thread &thread) {
  Wait &wait = thread.wait;
  if (!wait.hasBegun || wait.wake != Wake::NotYet)
    return !thread.hasEnded;
  if (readySignals(thread) != 0)
    wait.wake = Wake::Signal;
  else if (wait.deadline <= process->elapsedNanoseconds)
    wait.wake = Wake::Deadline;
  return wait.wake != Wake::NotYet;
}

Thread *findNext() {
  Thread *found = nullptr;
  forEachThread([&](Thread &thread) {
    if (!found && canRun(thread))
      found = &thread;
  });
  return found;
}

/// False if nothing is due, ever.
bool skipToNextDeadline() {
  std::uint64_t deadline = isAlarmTaken() ? signals->alarm : never;
  forEachThread([&](const Thread &thread) {
    if (thread.wait.hasBegun && thread.wait.wake == Wake::NotYet)
      deadline = std::min(deadline, thread.wait.deadline);
  });
  if (deadline == never)
    return false;
  process->elapsedNanoseconds = std::max(process->elapsedNanoseconds, deadline);
  ringAlarmIfDue();
  return true;
}

void passTime(std::uint64_t nanoseconds) {
  process->elapsedNanoseconds += nanoseconds;
  ringAlarmIfDue();
}

/// Whether the registers are as they were at an earlier tick.
bool repeatsState(const Processor &processor) {
  const mcontext_t &machine = processor.context.uc_mcontext;
  std::uint64_t state = 0;
  const auto add = [&](std::uint64_t value) {
    state = (state ^ value) * 0x9e37'79b9'7f4a'7c15ULL + (state >> 32);
  };
  std::ranges::for_each(std::span(machine.gregs).first(REG_RIP + 1), add);
  for (const auto &vector : machine.fpregs->_xmm)
    std::ranges::for_each(vector.element, add);
  const std::span recent =
      std::span(recentStates).first(std::min(recentCount, recentStates.size()));
  const bool isRepeat = std::ranges::count(recent, state) > 0;
  recentStates[recentCount++ % recentStates.size()] = state;
  return isRepeat;
}

void removeEnded(Thread &ended) {
  Thread *before = &ended;
  while (before->next != &ended)
    before = before->next;
  before->next = ended.next;
}

} // namespace

std::span<char> Processor::extendedState() const {
  // After fxsave's own part, the kernel notes how much follows.
  constexpr std::uint32_t hasMore = 0x46505853;
  constexpr std::size_t noteOffset = 464;
  auto *start = reinterpret_cast<char *>(context.uc_mcontext.fpregs);
  const auto *note = reinterpret_cast<std::uint32_t *>(start + noteOffset);
  return {start, note[0] == hasMore ? note[1] : sizeof(_libc_fpstate)};
}

bool hasCompany() { return threads->count > 1 || signals->alarm != never; }

Wake waitFor(Wait wait) {
  Thread &thread = currentThread();
  if (!thread.wait.hasBegun) {
    thread.wait = wait;
    thread.wait.hasBegun = true;
  }
  return std::exchange(thread.wait.wake, Wake::NotYet);
}

long wakeWaiters(Address event, long most) {
  long count = 0;
  forEachThread([&](Thread &thread) {
    Wait &wait = thread.wait;
    if (count < most && wait.hasBegun && wait.event == event &&
        wait.wake == Wake::NotYet) {
      wait.wake = Wake::Event;
      ++count;
    }
  });
  return count;
}

void switchThread(Processor &processor) {
  Thread *next = findNext();
  for (; !next; next = findNext())
    if (!skipToNextDeadline() ||
        (++threads->idleWaits > mostIdleWaits && threads->lacksSome))
      endExecution(Ending::Blocked);
  Thread &last = currentThread();
  if (next == &last)
    return;
  resetSpinning();
  greg_t *registers = processor.context.uc_mcontext.gregs;
  const std::span<char> extended = processor.extendedState();
  if (last.hasEnded) {
    removeEnded(last);
  } else {
    if (!last.extendedState)
      last.extendedState = static_cast<char *>(allocateRecord(extended.size()));
    std::ranges::copy(extended, last.extendedState);
    std::copy_n(registers, NGREG, last.registers);
    last.threadPointer = processor.threadPointer;
  }
  std::copy_n(next->extendedState, extended.size(), extended.begin());
  std::copy_n(next->registers, NGREG, registers);
  processor.threadPointer = next->threadPointer;
  threads->current = next;
}

void shareProcessor(Processor &processor) {
  constexpr std::uint32_t callsInTurn = 64;
  if (!hasCompany())
    return;
  passTime(10'000);
  if (++threads->calls % callsInTurn == 0)
    switchThread(processor);
}

bool interruptSpin(Processor &processor) {
  const Address at = processor.context.uc_mcontext.gregs[REG_RIP];
  // Our own hooks have to finish before another thread calls them.
  if ((!hasCompany() && !threads->lacksSome) ||
      !(codeArea.contains(at) || mappedArea.contains(at) ||
        journal.regionAt(at)))
    return false;
  const bool isStuck = repeatsState(processor);
  if (!isStuck && (recentCount < ticksInTurn || !hasCompany()))
    return false;
  execution.hasSpun = true;
  const Thread &spinner = currentThread();
  if (isStuck && !mayBeWaitingForThread())
    skipToNextDeadline();
  else
    passTime(recentCount * billion / 100);
  resetSpinning();
  switchThread(processor);
  if (isStuck && &spinner == threads->current && threads->lacksSome &&
      readySignals(spinner) == 0)
    endExecution(Ending::Blocked);
  return true;
}

void resetSpinning() { recentCount = 0; }

bool mayBeWaitingForThread() {
  bool isStarving = false;
  forEachThread([&](Thread &thread) {
    isStarving |= &thread != threads->current && canRun(thread);
  });
  return isStarving;
}

} // namespace invivo::sandbox
