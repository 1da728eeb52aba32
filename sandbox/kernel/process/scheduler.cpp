// Waiting, waking and switching.
#include "capture/runtime/raw_syscall.h"
#include "sandbox/kernel/process/guest_signals.h"
#include "sandbox/kernel/process/threads.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/page_journal.h"

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr std::uint32_t callsInTurn = 64;

/// A quarter of a second. Only beyond that does the order depend on the clock.
constexpr std::size_t ticksInTurn = 25;

constinit std::array<std::uint64_t, 16> recentStates{};
constinit std::size_t recentCount = 0;

/// Wakes it if its time has come.
bool canRun(Thread &thread) {
  Wait &wait = thread.wait;
  if (!wait.isOn())
    return !thread.hasEnded;
  // Another thread may yet take the signal, so this one goes on waiting.
  if (readySignals(thread) != 0)
    return true;
  if (wait.deadline <= process->elapsedNanoseconds)
    wait.wake = Wake::Deadline;
  return wait.wake != Wake::NotYet;
}

/// Bits for the next place where the schedule may act; 0 if it does not.
std::uint64_t drawChoice() {
  if (threads->count == 1 || !threads->followsSchedule)
    return 0;
  std::uint64_t bits = ++threads->choices << 16 | threads->schedule;
  for (int round = 0; round < 2; ++round)
    bits = (bits ^ bits >> 31) * 0x9e37'79b9'7f4a'7c15;
  return threads->schedule == 0 ? 0 : bits >> 32 | 1ULL << 32;
}

/// Schedules differ in how often they switch: from every other place to one in
/// 128.
bool choosesToSwitch() {
  constexpr std::uint32_t mostSwitches = 256;
  const std::uint64_t bits = drawChoice();
  if (bits == 0 || bits % (2U << 2 * (threads->schedule % 4)) != 0 ||
      threads->chosenSwitches == mostSwitches || !canAnotherRun())
    return false;
  ++threads->chosenSwitches;
  return true;
}

/// The running thread only if no other can. Without a schedule, the first in
/// the ring.
Thread *findNext() {
  advanceTimers();
  std::uint32_t count = 0;
  forEachThread([&](Thread &thread) {
    count += &thread != threads->current && canRun(thread) ? 1 : 0;
  });
  if (count == 0)
    return canRun(currentThread()) ? threads->current : nullptr;
  Thread *found = threads->current->next;
  for (std::uint64_t passed = count > 1 ? drawChoice() % count : 0;
       !canRun(*found) || passed-- > 0;)
    found = found->next;
  return found;
}

/// False if nothing is due, ever.
bool skipToNextDeadline() {
  const std::uint64_t deadline = surveyWaits().deadline;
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

/// Over the state of the thread that ran last, which has the kernel's notes.
void loadCapturedState(std::span<const StatePart> parts,
                       std::span<char> state) {
  constexpr std::size_t partsInUse = sizeof(_libc_fpstate);
  // x87 and SSE; the others start empty unless they are given.
  std::uint8_t used = 3;
  for (const auto &[number, offset, bytes] : parts)
    if (offset + bytes.size() <= state.size()) {
      bytes.copy(&state[offset], bytes.size());
      used |= 1 << number;
    }
  if (state.size() > partsInUse)
    state[partsInUse] = static_cast<char>(used);
}

void switchTo(Thread &next, Processor &processor) {
  Thread &last = currentThread();
  if (&next == &last)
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
  if (std::exchange(next.isAsCaptured, false))
    loadCapturedState(next.capturedState, extended);
  else
    std::copy_n(next.extendedState, extended.size(), extended.begin());
  // The rest are the segments, which all share, and the details of a fault.
  std::copy_n(next.registers, REG_EFL + 1, registers);
  processor.threadPointer = next.threadPointer;
  threads->current = &next;
  threads->locks = 0;
  execution.hasSwitched = true;
}

void reportAnyDeadlock() {
  const auto [thread, size] = findDeadlock();
  if (!thread || !currentProcessor)
    return;
  switchTo(*thread, *currentProcessor);
  reportFault(
      {.kind = Fault::Deadlock, .address = thread->wait.event, .size = size});
}

/// Other threads from before the capture have work of their own, which would
/// slow every execution down. So they run when the call needs them.
Thread *nextInTurn() {
  constexpr std::uint32_t callsOfHeadStart = 16 * callsInTurn;
  Thread *caller = nullptr;
  bool isAnyDue = false;
  forEachThread([&](Thread &thread) {
    if (thread.isCaller && thread.wait.wake == Wake::Event)
      caller = &thread;
    isAnyDue |= &thread != threads->current && canRun(thread) &&
                (!thread.isAsCaptured || threads->calls > callsOfHeadStart);
  });
  if (caller && currentThread().isCaptured && threads->schedule == 0)
    return caller;
  return threads->calls % callsInTurn == 0 && isAnyDue ? findNext() : nullptr;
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
  } else if (thread.wait.isOn() && readySignals(thread) != 0) {
    return Wake::Signal;
  }
  return std::exchange(thread.wait.wake, Wake::NotYet);
}

long wakeWaiters(Address event, long most) {
  long count = 0;
  forEachThread([&](Thread &thread) {
    Wait &wait = thread.wait;
    if (count < most && wait.isOn() && wait.event == event) {
      wait.wake = Wake::Event;
      ++count;
    }
  });
  return count;
}

Waits surveyWaits() {
  Waits waits{.deadline = std::min(isAlarmTaken() ? signals->alarm : never,
                                   nextRing())};
  forEachThread([&](const Thread &thread) {
    const Wait &wait = thread.wait;
    if (!wait.isOn())
      return;
    waits.onDescriptors |= wait.event == Wait::descriptors;
    waits.deadline = std::min(waits.deadline, wait.deadline);
    if (wait.event == 0)
      waits.endOfSleep = std::min(waits.endOfSleep, wait.deadline);
  });
  return waits;
}

void keepEndRegisters() {
  const greg_t *registers = currentProcessor->context.uc_mcontext.gregs;
  const auto valueOf = [&](int name) -> Address { return registers[name]; };
  endRegisters = {{},
                  {valueOf(REG_RBX), valueOf(REG_RBP), valueOf(REG_R12),
                   valueOf(REG_R13), valueOf(REG_R14), valueOf(REG_R15)},
                  valueOf(REG_RSP)};
}

void endAsIdle() {
  reportAnyDeadlock();
  if (currentProcessor)
    keepEndRegisters();
  endExecution(Ending::Idle);
}

Thread &awaitThread() {
  for (;;) {
    if (Thread *next = findNext())
      return *next;
    if (outside->actWhileIdle())
      continue;
    const bool hasDeadline = skipToNextDeadline();
    // A thread with a timer would go on for ever beside those that are stuck.
    if (!hasDeadline || ++threads->idleWaits % mostIdleWaits == 0)
      reportAnyDeadlock();
    if (!hasDeadline ||
        (threads->idleWaits > mostIdleWaits && threads->lacksSome))
      endExecution(Ending::Blocked);
  }
}

void switchThread(Processor &processor) { switchTo(awaitThread(), processor); }

bool mayEndTurn() {
  return signals->alarm != never ||
         (threads->count > 1 &&
          (threads->schedule != 0 || currentThread().isCaptured ||
           (threads->calls + 1) % callsInTurn == 0));
}

void countCall() {
  if (!hasCompany())
    return;
  passTime(10'000);
  ++threads->calls;
  // Without a trap there is no schedule, but checkpoints need the count.
  if (!currentProcessor)
    drawChoice();
}

void shareProcessor(Processor &processor) {
  if (!hasCompany())
    return;
  countCall();
  if (currentNumber == endTurnNumber || choosesToSwitch())
    switchThread(processor);
  else if (Thread *next = nextInTurn())
    switchTo(*next, processor);
}

void offerTurn() {
  // A thread may poll a variable under its lock, with no system call.
  constexpr std::uint32_t locksInTurn = 512;
  if (threads->count > 1 &&
      (choosesToSwitch() || ++threads->locks % locksInTurn == 0))
    rawSyscall(endTurnNumber);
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
  if (isStuck && !canAnotherRun())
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

bool canAnotherRun() {
  bool canAny = false;
  forEachThread([&](Thread &thread) {
    canAny |= &thread != threads->current && canRun(thread);
  });
  return canAny;
}

bool mayBeWaitingForThread() {
  bool isStarving = false;
  forEachThread([&](Thread &thread) {
    // One that was captured in a system call would just wait again.
    isStarving |= &thread != threads->current && canRun(thread) &&
                  !(thread.isAsCaptured && thread.wasInCall);
  });
  return isStarving;
}

} // namespace invivo::sandbox
