// Tells the collector of failed children, which make and its like keep to
// themselves, and of the forks that a server may serve its clients in. It
// cannot trace every process of a test suite.
#include "capture/runtime/children.h"

#include "capture/runtime/channel.h"
#include "capture/runtime/interposition.h"
#include "capture/runtime/protocol.h"
#include "capture/runtime/raw_syscall.h"

#include <atomic>
#include <pthread.h>
#include <sys/wait.h>
#include <utility>

namespace invivo::runtime {
namespace {

constinit NextFunction<pid_t(pid_t, int *, int, rusage *)> nextWait4("wait4");
constinit NextFunction<int(idtype_t, id_t, siginfo_t *, int)>
    nextWaitid("waitid");

/// Programs wait in signal handlers.
[[gnu::constructor]] void findNextFunctions() {
  nextWait4.get();
  nextWaitid.get();
  locateCollector();
}

/// The collector closes the connection once it has taken note.
void tell(const protocol::Greeting &greeting) {
  const Channel channel;
  char end = 0;
  if (channel.send(greeting))
    channel.receive(end);
}

void report(pid_t child, int status) {
  if (status != 0 && locateCollector())
    tell({.kind = protocol::Greeting::Kind::Failure,
          .child = child,
          .status = status});
}

/// The parent may have ended by the time that the child could ask.
constinit std::atomic<pid_t> forkingProcess = 0;

pid_t await(pid_t wanted, int *status, int options, rusage *usage) {
  int own = 0;
  status = status ? status : &own;
  const pid_t child = nextWait4.get()(wanted, status, options, usage);
  if (child > 0)
    report(child, WIFSIGNALED(*status) ? 128 + WTERMSIG(*status)
                  : WIFEXITED(*status) ? WEXITSTATUS(*status)
                                       : 0);
  return child;
}

} // namespace

void reportForks() {
  static constinit bool isReporting = false;
  if (std::exchange(isReporting, true))
    return;
  pthread_atfork(
      [] { forkingProcess = static_cast<pid_t>(rawSyscall(SYS_getpid)); },
      nullptr,
      [] {
        tell(
            {.kind = protocol::Greeting::Kind::Fork, .parent = forkingProcess});
      });
}

// NOLINTBEGIN(readability-inconsistent-*)
EXPORT pid_t wait(int *status) { return await(-1, status, 0, nullptr); }
EXPORT pid_t waitpid(pid_t wanted, int *status, int options) {
  return await(wanted, status, options, nullptr);
}
EXPORT pid_t wait3(int *status, int options, rusage *usage) noexcept {
  return await(-1, status, options, usage);
}
EXPORT pid_t wait4(pid_t wanted, int *status, int options,
                   rusage *usage) noexcept {
  return await(wanted, status, options, usage);
}
EXPORT int waitid(idtype_t type, id_t wanted, siginfo_t *ending, int options) {
  const int result = nextWaitid.get()(type, wanted, ending, options);
  if (result == 0 && ending && ending->si_pid > 0 &&
      ending->si_code <= CLD_DUMPED)
    report(ending->si_pid,
           ending->si_status + (ending->si_code == CLD_EXITED ? 0 : 128));
  return result;
}
// NOLINTEND(readability-inconsistent-*)

} // namespace invivo::runtime
