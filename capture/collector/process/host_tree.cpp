// To the keeper go signals for the host, or `releaseOrder`. From it come the
// host's ID, or else 0 and a message, and later the host's status.
#include "capture/collector/process/host_tree.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

namespace invivo {
namespace {

constexpr int releaseOrder = -1;

void sendNumber(int socket, int number) {
  TEMP_FAILURE_RETRY(send(socket, &number, sizeof number, MSG_NOSIGNAL));
}

std::optional<int> receiveNumber(int socket) {
  int number = 0;
  return TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, 0)) > 0
             ? std::optional(number)
             : std::nullopt;
}

std::vector<pid_t> findDescendants(pid_t ancestor) {
  std::vector<pid_t> found = {ancestor};
  std::error_code gone;
  for (std::size_t i = 0; i < found.size(); ++i)
    for (std::filesystem::directory_iterator task(
             fmt::format("/proc/{}/task", found[i]), gone);
         task != std::filesystem::directory_iterator(); task.increment(gone)) {
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;)
        found.push_back(child);
    }
  found.erase(found.begin());
  return found;
}

/// Again and again, as a process can start another while it is being ended.
void endDescendants() {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + HostTree::gracePeriod;
  std::set<pid_t> told;
  // A process that we may not signal, or that hangs in the kernel, is given up
  // on.
  while (Clock::now() < deadline + HostTree::gracePeriod) {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0)
      ;
    if (ended < 0)
      return;
    for (const pid_t process : findDescendants(getpid()))
      if (Clock::now() > deadline)
        kill(process, SIGKILL);
      else if (told.insert(process).second)
        kill(process, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

[[noreturn]] void keep(const Subprocess::Options &options, int socket) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto host = Subprocess::start(options);
  pid_t id = host ? host->id() : 0;
  setpgid(0, 0);
  sendNumber(socket, id);
  if (!host) {
    const std::string &message = host.error().message;
    send(socket, message.data(), message.size(), MSG_NOSIGNAL);
    _exit(0);
  }
  // Among them are a folder's lock, and pipes whose end others wait for.
  socket = dup2(socket, 0);
  syscall(SYS_close_range, 1, ~0U, 0);
  sigset_t all{};
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  const int signals = signalfd(-1, &all, SFD_NONBLOCK);
  for (;;) {
    signalfd_siginfo ignored{};
    while (read(signals, &ignored, sizeof ignored) > 0)
      ;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
      if (ended == id) {
        id = 0;
        sendNumber(socket, WIFSIGNALED(status) ? 128 + WTERMSIG(status)
                                               : WEXITSTATUS(status));
      }
    std::array<pollfd, 2> events = {{{socket, POLLIN}, {signals, POLLIN}}};
    if (poll(events.data(), events.size(), -1) <= 0 || events[0].revents == 0)
      continue;
    const auto order = receiveNumber(socket);
    if (!order)
      endDescendants();
    if (!order || order == releaseOrder)
      _exit(0);
    if (id != 0)
      kill(id, *order);
  }
}

} // namespace

Result<HostTree> HostTree::start(const Subprocess::Options &options) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return fileError("run", options.command.front(), errno);
  HostTree tree;
  tree.socket = FileDescriptor(ends[0]);
  {
    const FileDescriptor theirs(ends[1]);
    const pid_t keeper = fork();
    if (keeper == 0)
      keep(options, theirs.get());
    if (keeper < 0)
      return fileError("run", options.command.front(), errno);
    tree.keeper = keeper;
  }
  tree.host = receiveNumber(tree.socket.get()).value_or(0);
  if (tree.host != 0)
    return tree;
  std::string message(std::size_t{2} * PATH_MAX, '\0');
  message.resize(std::max<ssize_t>(
      recv(tree.socket.get(), message.data(), message.size(), 0), 0));
  return fail("{}", message);
}

HostTree::~HostTree() {
  if (keeper == 0)
    return;
  shutdown(socket.get(), SHUT_WR);
  TEMP_FAILURE_RETRY(waitpid(keeper, nullptr, 0));
}

std::vector<pid_t> HostTree::processes() const {
  return findDescendants(keeper);
}

void HostTree::signal(int number) const { sendNumber(socket.get(), number); }

int HostTree::wait() const {
  return receiveNumber(socket.get()).value_or(128 + SIGKILL);
}

void HostTree::release() const { sendNumber(socket.get(), releaseOrder); }

} // namespace invivo
