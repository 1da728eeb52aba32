#include "capture/collector/files/file_watcher.h"

#include "capture/collector/activity/socket_calls.h"
#include "capture/collector/process/process_state.h"
#include "capture/collector/process/thread_holder.h"
#include "capture/image/socket_address.h"
#include "capture/runtime/protocol.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <climits>
#include <csignal>
#include <future>

namespace invivo {
namespace {

using Use = WatchedCall::Use;

class Tracer {
public:
  Tracer(int process, FileRecorder &recorder, ActivityRecorder &activity,
         HostEndings &endings, std::atomic<std::uint64_t> &calls)
      : process(process), recorder(recorder), activity(activity),
        endings(endings), calls(calls) {}

  bool attach() const;
  /// Until the process ends or starts another program. Returns its status as a
  /// shell gives it, if that was seen.
  std::optional<int> follow();

private:
  struct Call : TracedCall {
    /// The file that the system call destroys if it succeeds.
    std::optional<FileStatus> victim;
  };

  /// These return false to let go of the process.
  bool onStop(int thread, int status, bool wasHeld = false);
  bool onSystemCall(int thread);
  void obey(int thread, protocol::TracerOrder order);
  void notePaths(int thread, Call &call);
  void noteSocketFiles(int thread, const Call &call);
  std::optional<FileStatus> notePath(int thread, int folder,
                                     const std::string &path, Use use);
  void noteRead(int thread, const Call &call, std::size_t count);

  int process;
  FileRecorder &recorder;
  ActivityRecorder &activity;
  HostEndings &endings;
  std::atomic<std::uint64_t> &calls;
  std::map<int, Call> running;
  /// A thread that was held has come to a call at which tracing ends.
  bool mustLetGo = false;
  bool hasUsedNetwork = false;
  Interruptions interruptions;
  ThreadHolder holder{process, interruptions, [this](int thread, int status) {
                        mustLetGo |= !onStop(thread, status, true);
                      }};
};

bool Tracer::attach() const {
  std::set<int> tried;
  bool isAttached = false;
  // Until then, a thread can start another unseen.
  for (bool foundNew = true; std::exchange(foundNew, false);) {
    for (const int thread : listThreads(process)) {
      if (!tried.insert(thread).second ||
          ptrace(PTRACE_SEIZE, thread, 0,
                 PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE) != 0)
        continue;
      ptrace(PTRACE_INTERRUPT, thread, 0, 0);
      foundNew = isAttached = true;
    }
  }
  return isAttached;
}

std::optional<int> Tracer::follow() {
  constexpr int ownTracees = __WALL | __WNOTHREAD;
  std::chrono::steady_clock::time_point spinsAgain;
  for (;;) {
    siginfo_t event{};
    // Only looked at: the process's end is its parent's to take.
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, nullptr);
    const auto wait = [&](int flags) {
      return TEMP_FAILURE_RETRY(
          waitid(P_ALL, 0, &event, WEXITED | WNOWAIT | ownTracees | flags));
    };
    // The next stop is mostly that near, and sleeping until then costs more.
    using Clock = std::chrono::steady_clock;
    const auto soon = Clock::now() + std::chrono::microseconds(60);
    while (spinsAgain < soon && wait(WNOHANG) == 0 && event.si_pid == 0 &&
           Clock::now() < soon) {
      sched_yield();
      // On a busy machine that gives away a whole time slice for each call.
      if (const auto late = Clock::now() - soon;
          late > std::chrono::microseconds(300))
        spinsAgain = soon + 30 * late;
    }
    const long result = event.si_pid != 0 ? 0 : wait(0);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
    if (result != 0)
      return std::nullopt;
    const int thread = event.si_pid;
    if (event.si_code == CLD_TRAPPED) {
      // Not with WEXITED, in case it has been killed meanwhile.
      event.si_pid = 0;
      waitid(P_PID, thread, &event, WSTOPPED | WNOHANG | ownTracees);
      if (event.si_pid == thread && !onStop(thread, event.si_status))
        return std::nullopt;
    } else if (thread == process) {
      return event.si_status + (event.si_code == CLD_EXITED ? 0 : 128);
    } else {
      waitid(P_PID, thread, &event, WEXITED | ownTracees);
      running.erase(thread);
      interruptions.noteEnd(thread);
    }
  }
}

bool Tracer::onStop(int thread, int status, bool wasHeld) {
  const int signal = status & 0xff;
  const int event = status >> 8;
  // The child that is forked for a later snapshot.
  if (event == PTRACE_EVENT_STOP && tgkill(process, thread, 0) != 0) {
    ptrace(PTRACE_DETACH, thread, 0, 0);
    return true;
  }
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    ptrace(PTRACE_LISTEN, thread, 0, 0);
    return true;
  }
  const bool isCall = signal == (SIGTRAP | 0x80);
  if (isCall && !onSystemCall(thread))
    return false;
  if (event == 0 && (signal == SIGSEGV || signal == SIGBUS ||
                     signal == SIGILL || signal == SIGFPE))
    endings.noteFault(process, isFaultInRuntime(thread));
  if (!isCall && event != PTRACE_EVENT_CLONE) {
    holder.noteCall(thread, ptrace(PTRACE_PEEKUSER, thread,
                                   offsetof(user_regs_struct, orig_rax), 0));
    interruptions.restartWait(thread);
  }
  const int delivered = isCall || event != 0 ? 0 : signal;
  if (isCall ? wasHeld : event == PTRACE_EVENT_STOP || event == 0)
    interruptions.finishTransfer(thread, delivered);
  ptrace(PTRACE_SYSCALL, thread, 0, delivered);
  return true;
}

bool Tracer::onSystemCall(int thread) {
  __ptrace_syscall_info info{};
  ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info);
  Call &call = running[thread];
  if (info.op == PTRACE_SYSCALL_INFO_EXIT && !info.exit.is_error) {
    if (call.victim)
      recorder.noteDestroyed(process, *call.victim);
    noteRead(thread, call, info.exit.rval);
  }
  if (info.op == PTRACE_SYSCALL_INFO_EXIT) {
    noteExit(call, info.exit.rval, activity);
    // Holding the thread may have done that.
    if (info.exit.rval == -EINTR)
      interruptions.restartWait(thread);
    interruptions.noteExit(thread);
  }
  call = {};
  if (info.op != PTRACE_SYSCALL_INFO_ENTRY || info.arch != AUDIT_ARCH_X86_64)
    return true;
  call = {{process,
           thread,
           static_cast<long>(info.entry.nr),
           {},
           info.stack_pointer}};
  std::ranges::copy(info.entry.args, call.arguments.begin());
  holder.noteCall(thread, call.number);
  interruptions.noteEntry(thread);
  // No replay gets past this, and the new program may be a setuid one.
  if (call.number == SYS_execve || call.number == SYS_execveat)
    return false;
  if (call.arguments.back() != protocol::ownCallMark &&
      ++calls > FileWatcher::mostCalls && !interruptions.isFinishingAny()) {
    recorder.noteGap(process, fmt::format("after its first {} system calls",
                                          FileWatcher::mostCalls));
    return false;
  }
  if (call.number == SYS_getpid &&
      call.arguments.back() == protocol::ownCallMark)
    obey(thread, static_cast<protocol::TracerOrder>(call.arguments[0]));
  notePaths(thread, call);
  noteSocketFiles(thread, call);
  noteEntry(call, activity);
  return !mustLetGo || interruptions.isFinishingAny();
}

void Tracer::obey(int thread, protocol::TracerOrder order) {
  if (order == protocol::TracerOrder::HoldThreads)
    activity.noteThreads(process, holder.hold(thread));
  else if (order == protocol::TracerOrder::ReleaseThreads)
    holder.release();
}

void Tracer::noteSocketFiles(int thread, const Call &call) {
  const std::string address = addressGivenTo(call);
  if (address.empty() || call.arguments.back() == protocol::ownCallMark)
    return;
  if (hasPath(address))
    notePath(thread, AT_FDCWD, std::string(nameOf(address)), Use::Look);
  else if (!std::exchange(hasUsedNetwork, true))
    recorder.addResolverFiles(process);
}

std::optional<FileStatus> Tracer::notePath(int thread, int folder,
                                           const std::string &path, Use use) {
  const Path start = folder == AT_FDCWD
                         ? fmt::format("/proc/{}/cwd", thread)
                         : fmt::format("/proc/{}/fd/{}", thread, folder);
  std::error_code ignored;
  const Path whole = read_symlink(start, ignored) / path;
  return whole.is_absolute() && !isDeniedTo(thread, start, path)
             ? recorder.noteUse(process, whole, use)
             : std::nullopt;
}

void Tracer::notePaths(int thread, Call &call) {
  const auto watched =
      std::ranges::find(watchedCalls, call.number, &WatchedCall::number);
  if (watched == watchedCalls.end())
    return;
  Use use = watched->use;
  if (use == Use::Open)
    use = call.arguments.at(watched->first.path + 1) & O_TRUNC ? Use::Destroy
                                                               : Use::Keep;
  for (const PathOperand operand : {watched->first, watched->second}) {
    if (operand.path == PathOperand::none)
      continue;
    std::string path =
        readMemory(thread, call.arguments.at(operand.path), PATH_MAX);
    path.resize(std::min(path.find('\0'), path.size()));
    if (path.empty())
      continue;
    const int folder =
        operand.folder == PathOperand::none
            ? AT_FDCWD
            : static_cast<int>(call.arguments.at(operand.folder));
    call.victim = notePath(thread, folder, path, use);
  }
}

void Tracer::noteRead(int thread, const Call &call, std::size_t count) {
  const bool isVector = call.number == SYS_readv || call.number == SYS_preadv2;
  if ((call.number != SYS_read && !isVector) || call.arguments[2] == 0)
    return;
  const auto descriptor = static_cast<int>(call.arguments[0]);
  if (descriptor == STDIN_FILENO)
    recorder.mayHaveReadStandardInput = true;
  const auto status =
      statusOf(fmt::format("/proc/{}/fd/{}", thread, descriptor), true);
  if (!status || !isFedFromOutside(*status, descriptor))
    return;
  recorder.noteRead(
      process, *status,
      isVector ? readParts(thread, call.arguments[1], call.arguments[2], count)
               : readMemory(thread, call.arguments[1], count));
}

} // namespace

void FileWatcher::watch(int processId) {
  watches.remove_if([](Watch &watch) {
    if (watch.isOver)
      watch.thread.join();
    return !watch.thread.joinable();
  });
  if (const auto known =
          std::ranges::find(watches, processId, &Watch::processId);
      known != watches.end()) {
    known->calls = 0;
    return;
  }
  Watch &watch = watches.emplace_back(processId);
  std::promise<void> attached;
  const std::future<void> attaching = attached.get_future();
  watch.thread = std::thread([this, &watch,
                              attached = std::move(attached)]() mutable {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
    Tracer tracer(watch.processId, recorder, activity, endings, watch.calls);
    if (!tracer.attach())
      recorder.noteGap(watch.processId,
                       "after a snapshot, as it could not be traced; capture "
                       "with no debugger, where ptrace is allowed");
    attached.set_value();
    const std::optional<int> status = tracer.follow();
    recorder.noteEnd(watch.processId, status);
    if (status)
      endings.noteEnd(watch.processId, *status);
    watch.isOver = true;
  });
  attaching.wait();
}

void FileWatcher::stop() {
  for (Watch &watch : watches) {
    pthread_cancel(watch.thread.native_handle());
    watch.thread.join();
  }
  watches.clear();
}

} // namespace invivo
