#include "capture/collector/file_watcher.h"

#include "capture/collector/process_state.h"
#include "capture/runtime/protocol.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>

namespace invivo {
namespace {

using protocol::PathOperand;
using protocol::WatchedCall;

/// Async-signal-safe if `onCall` is.
template <class Observer> void answer(int listener, Observer onCall) {
  seccomp_notif call{};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
    return;
  seccomp_notif_resp response{.id = call.id};
  if (call.data.nr == SYS_faccessat &&
      static_cast<int>(call.data.args[0]) == protocol::watchProbe) {
    response.val = 1;
  } else {
    onCall(call);
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  }
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

/// Returns false once no process uses the listener.
bool waitForCall(int listener, int milliseconds) {
  pollfd event{listener, POLLIN};
  TEMP_FAILURE_RETRY(poll(&event, 1, milliseconds));
  return (event.revents & ~POLLIN) == 0;
}

void leaveToKeeper(int listener) {
  const pid_t child = fork();
  if (child != 0) {
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return;
  }
  if (fork() == 0) {
    setsid();
    // It must hold open none of the user's pipes, nor their folder.
    dup2(listener, 0);
    syscall(SYS_close_range, 1, ~0U, 0);
    [[maybe_unused]] const int ignored = chdir("/");
    std::signal(SIGTERM, SIG_DFL);
    while (waitForCall(0, -1))
      answer(0, [](const seccomp_notif &) {});
  }
  _exit(0);
}

/// Nothing if the process may not be read.
std::optional<std::string> readPath(int thread, Address address) {
  std::array<char, PATH_MAX + 1> bytes{};
  // Split at the page, as the second may not exist.
  const std::size_t first = alignUp(address + 1, pageSize) - address;
  const iovec local{bytes.data(), PATH_MAX};
  const std::array<iovec, 2> remote = {
      {{pointerAt(address), first},
       {pointerAt(address + first), PATH_MAX - first}}};
  if (process_vm_readv(thread, &local, 1, remote.data(), remote.size(), 0) <
          0 &&
      errno != EFAULT && errno != ESRCH)
    return std::nullopt;
  return bytes.data();
}

WatchedCall::Use useOf(const WatchedCall &watched, const seccomp_data &call) {
  if (watched.use != WatchedCall::Use::Open)
    return watched.use;
  return call.args[watched.first.path + 1] & O_TRUNC ? WatchedCall::Use::Destroy
                                                     : WatchedCall::Use::Keep;
}

} // namespace

FileWatcher::FileWatcher(FileRecorder &recorder)
    : recorder(recorder), events(epoll_create1(EPOLL_CLOEXEC)),
      wakeUp(eventfd(0, EFD_CLOEXEC)) {
  epoll_event event{EPOLLIN, {.fd = wakeUp.get()}};
  epoll_ctl(events.get(), EPOLL_CTL_ADD, wakeUp.get(), &event);
  thread = std::jthread([this](const std::stop_token &stop) { watch(stop); });
}

void FileWatcher::add(FileDescriptor listener) {
  const std::lock_guard lock(mutex);
  const int number = listener.get();
  listeners[number] = std::move(listener);
  epoll_event event{EPOLLIN, {.fd = number}};
  epoll_ctl(events.get(), EPOLL_CTL_ADD, number, &event);
}

void FileWatcher::watch(const std::stop_token &stop) {
  while (!stop.stop_requested()) {
    epoll_event event{};
    if (epoll_wait(events.get(), &event, 1, -1) != 1 ||
        event.data.fd == wakeUp.get())
      continue;
    const int listener = event.data.fd;
    if (event.events & EPOLLIN) {
      answer(listener, [&](const seccomp_notif &call) { note(call); });
      continue;
    }
    const std::lock_guard lock(mutex);
    epoll_ctl(events.get(), EPOLL_CTL_DEL, listener, nullptr);
    listeners.erase(listener);
  }
}

void FileWatcher::note(const seccomp_notif &call) {
  const auto thread = static_cast<int>(call.pid);
  const int process = recorder.hasSnapshotOf(thread)
                          ? thread
                          : static_cast<int>(readStatusField(thread, "Tgid"));
  const auto watched = std::ranges::find(protocol::watchedCalls, call.data.nr,
                                         &WatchedCall::number);
  if (watched == protocol::watchedCalls.end() ||
      !recorder.hasSnapshotOf(process))
    return;
  for (const PathOperand operand : {watched->first, watched->second}) {
    if (operand.path == PathOperand::none)
      continue;
    const auto path = readPath(thread, call.data.args[operand.path]);
    if (!path)
      recorder.noteUnwatched();
    if (!path || path->empty())
      continue;
    const int folder = operand.folder == PathOperand::none
                           ? AT_FDCWD
                           : static_cast<int>(call.data.args[operand.folder]);
    std::error_code ignored;
    const Path whole =
        std::filesystem::read_symlink(
            folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                               : fmt::format("/proc/{}/fd/{}", thread, folder),
            ignored) /
        *path;
    if (whole.is_absolute())
      recorder.noteUse(process, whole, useOf(*watched, call.data));
  }
}

void FileWatcher::stop() {
  thread.request_stop();
  eventfd_write(wakeUp.get(), 1);
  thread = {};
  for (const auto &[number, listener] : std::exchange(listeners, {}))
    if (waitForCall(number, 0))
      leaveToKeeper(number);
}

} // namespace invivo
