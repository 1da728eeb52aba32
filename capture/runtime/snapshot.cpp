#include "capture/runtime/snapshot.h"

#include "capture/runtime/arena.h"
#include "capture/runtime/call_filter.h"
#include "capture/runtime/channel.h"
#include "capture/runtime/host_memory.h"
#include "capture/runtime/manual_poison.h"
#include "capture/runtime/spin_lock.h"

#include <fcntl.h>
#include <link.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unwind.h>

#include <cerrno>
#include <csignal>

namespace invivo::runtime {
namespace {

using protocol::CallState;
using protocol::HeapEntry;

/// So it is in every snapshot, where other threads may resume within an offer.
constinit std::atomic<bool> isSnapshotChild = false;
constinit std::atomic<bool> hasStarted = false;

_Unwind_Reason_Code recordFrame(_Unwind_Context *context, void *argument) {
  auto &state = *static_cast<CallState *>(argument);
  const Address address = _Unwind_GetIP(context);
  if (address == 0 || state.frameCount == state.frames.size())
    return _URC_END_OF_STACK;
  // Our own frames come first.
  if (state.frameCount > 0 ||
      address == *pointerAt<Address>(state.registers.rsp))
    state.frames[state.frameCount++] = address;
  return _URC_NO_REASON;
}

/// In the child, whose system calls are not traced.
void recordProcess(CallState &state) {
  for (std::size_t i = 0; i < state.signals.actions.size(); ++i)
    rawSyscall(SYS_rt_sigaction, i + 1, 0, &state.signals.actions[i], 8);
  stack_t alternate{};
  rawSyscall(SYS_sigaltstack, 0, &alternate);
  state.signals.alternateStack = {addressOf(alternate.ss_sp),
                                  addressOf(alternate.ss_sp) +
                                      alternate.ss_size};
  rlimit stack{};
  rawSyscall(SYS_getrlimit, RLIMIT_STACK, &stack);
  state.stackLimit = stack.rlim_cur;
  state.processId = static_cast<int>(rawSyscall(SYS_getppid));
  state.userId = rawSyscall(SYS_geteuid);
  state.groupId = rawSyscall(SYS_getegid);
  state.linkMap = addressOf(_r_debug.r_map);
  state.runtimeCode = addressOf(&recordProcess);
  state.errnoAddress = addressOf(&errno);
}

struct HeapSender {
  const Channel &channel;
  Address wanted = 0;
  std::array<HeapEntry, 32> entries{};
  std::size_t count = 0;

  static void add(const HeapEntry &entry, void *context) {
    auto &self = *static_cast<HeapSender *>(context);
    if (self.wanted != 0 && entry.kind != HeapEntry::Kind::End &&
        self.wanted - entry.block.address > entry.block.size)
      return;
    self.entries[self.count++] = entry;
    if (self.count < self.entries.size() && entry.kind != HeapEntry::Kind::End)
      return;
    self.channel.sendBytes(self.entries.data(), self.count * sizeof entry);
    self.count = 0;
  }
};

[[noreturn]] void serveCollector(const Channel &channel, const CallState &state,
                                 int hostErrno) {
  isSnapshotChild = true;
  rawSyscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  // Otherwise the files below belong to root.
  rawSyscall(SYS_prctl, PR_SET_DUMPABLE, 1);
  const auto open = [](const char *path) {
    return static_cast<int>(rawSyscall(SYS_open, path, O_RDONLY));
  };
  const std::array descriptors = {open("/proc/self/mem"),
                                  open("/proc/self/maps"),
                                  open("/proc/self/pagemap")};
  errno = hostErrno;
  protocol::Request request{};
  if (channel.sendDescriptors(descriptors) && channel.send(state))
    while (channel.receive(request)) {
      if (request.kind == protocol::Request::Kind::WalkHeap) {
        HeapSender sender{channel, request.address};
        walkPoison(HeapSender::add, &sender);
        walkHeap(HeapSender::add, &sender);
        continue;
      }
      if (request.kind == protocol::Request::Kind::Lend) {
        if (!channel.sendDescriptors(
                std::array{static_cast<int>(request.address)}))
          channel.sendDescriptors(
              std::array{static_cast<int>(channel.descriptor())});
        continue;
      }
      // It may wait for a lock of a thread that the fork left behind.
      constexpr unsigned patienceSeconds = 10;
      rawSyscall(SYS_alarm, patienceSeconds);
      const Address result = pointerAt<Address()>(request.address)();
      rawSyscall(SYS_alarm, 0);
      errno = hostErrno;
      channel.send(result);
    }
  for (;;)
    rawSyscall(SYS_exit_group, 0);
}

void letAlarmKill() {
  const SignalAction byDefault{};
  const std::uint64_t alarm = 1ULL << (SIGALRM - 1);
  rawSyscall(SYS_rt_sigaction, SIGALRM, &byDefault, 0, 8);
  rawSyscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &alarm, 0, 8);
}

void tellTracer(protocol::TracerOrder order) {
  rawSyscall(SYS_getpid, order, 0, 0, 0, 0, protocol::ownCallMark);
}

/// Apart, so that a call which is turned down does not pay for this frame.
[[gnu::noinline]] bool offer(const Registers &registers, const ArmedSlot &slot,
                             const Address &firstTable, int hostErrno,
                             std::uint32_t point) {
  CallState state{.registers = registers,
                  .pointTable = addressOf(slot.table),
                  .pointFunction = slot.arming.function};
  const std::uint64_t all = ~0ULL;
  rawSyscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &state.signals.blocked, 8);
  // Before connecting: unwinding may wait for a thread that is loading a
  // library, and so talking to the collector.
  learnCallers(registers);
  runGuarded([](void *call) { _Unwind_Backtrace(recordFrame, call); }, &state);

  Channel channel;
  protocol::CallFilter filter;
  const bool isWanted =
      channel.send(protocol::Greeting{.kind = protocol::Greeting::Kind::Call,
                                      .point = point}) &&
      channel.receive(filter);
  auto wish = protocol::Wish::Nothing;
  if (isWanted) {
    const protocol::Traits traits = protocol::isStart(point)
                                        ? protocol::Traits{}
                                        : describeCall(registers, slot, filter);
    if (channel.send(traits) && channel.receive(wish) &&
        wish == protocol::Wish::Data)
      channel.sendBytes(pointerAt(traits.dataStart), traits.dataSize);
  }
  // Before the lock is taken, as a thread is only held outside the allocator.
  if (wish == protocol::Wish::LookAtAll)
    tellTracer(protocol::TracerOrder::HoldThreads);
  if (wish >= protocol::Wish::Look && stateLock.lockPatiently()) {
    state.threadId = static_cast<int>(rawSyscall(SYS_gettid));
    state.firstTable = firstTable;
    state.collectorDescriptor = channel.descriptor();
    // No atfork handlers, no SIGCHLD, and nothing for the host's wait().
    const long child = rawSyscall(SYS_clone, 0, 0, 0, 0, 0);
    stateLock.unlock();
    if (child == 0) {
      removeFaultHandler();
      recordProcess(state);
      letAlarmKill();
      serveCollector(channel, state, hostErrno);
    }
    channel.close();
    if (child > 0)
      rawSyscall(SYS_wait4, child, 0, __WCLONE, 0);
  }
  if (wish == protocol::Wish::LookAtAll)
    tellTracer(protocol::TracerOrder::ReleaseThreads);
  rawSyscall(SYS_rt_sigprocmask, SIG_SETMASK, &state.signals.blocked, 0, 8);
  return isWanted || isSnapshotChild;
}

} // namespace

bool offerSnapshot(const Registers &registers, const ArmedSlot &slot,
                   const Address &firstTable) {
  if (isSnapshotChild)
    return true;
  const int hostErrno = errno;
  const std::uint32_t point = slot.arming.point;
  if ((!hasStarted && !hasStarted.exchange(true)) ||
      point == protocol::mainPoint)
    offer(registers, slot, firstTable, hostErrno,
          point == protocol::mainPoint ? point : protocol::startPoint);
  const bool isWanted = !protocol::isStart(point) &&
                        (!passesFilter(registers, slot) ||
                         offer(registers, slot, firstTable, hostErrno, point));
  errno = hostErrno;
  return isWanted;
}

} // namespace invivo::runtime
