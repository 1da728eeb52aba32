// invivo-worker: started by the engine for one task. Not a command for users.
#include "jit/compiler/compile.h"
#include "jit/compiler/drivers.h"
#include "sandbox/loading/confinement.h"
#include "sandbox/start_up.h"
#include "tools/worker/compiling.h"
#include "tools/worker/inspection/captured_state.h"
#include "tools/worker/tasks.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace invivo::worker {

namespace {

Result<Image> openImage(const Setup &setup) {
  Image image = INVIVO_TRY(Image::openPart(setup.image, setup.plan.snapshot));
  if (image.id != setup.plan.imageId)
    return fail("'{}' was replaced while in use; run the command again",
                setup.image.string());
  image.project.excluded = setup.excluded;
  if (const auto &file = setup.replacedFile)
    image.replaceContent(setup.plan.snapshot, file->first, file->second);
  if (setup.patch) {
    if (!setup.mayLeaveOutCode)
      for (LoadedFile &file : setup.patch->files)
        file.renewal.leftOut.clear();
    image.patch(setup.plan.snapshot, setup.patch);
  }
  return image;
}

Result<> startSession(Session &session, Status &status) {
  const Setup &setup = session.setup;
  INVIVO_TRY(claimAddresses(session.sandbox));
  std::vector<CompiledFile> files =
      INVIVO_TRY(compile(session.tiers, setup, session.image, status));
  std::string drivers;
  if (setup.plan.drivers)
    drivers =
        compileDrivers(setup.plan.drivers->all,
                       INVIVO_TRY(ObjectCache::open(setup.scratchFolder)));
  INVIVO_TRY(session.start(std::move(files), std::move(drivers), status));
  if (session.flavour() == Flavour::Quick && setup.isKnownHang) {
    // An earlier worker has already seen it last for all of the time.
    constexpr std::uint64_t longEnough = 2'000'000;
    session.timeoutMicroseconds =
        std::min(session.timeoutMicroseconds, longEnough);
    session.flagsOfLastTicks = session.linked.code.counters;
  }
  if (session.flavour() == Flavour::Debugging ||
      (setup.plan.isUnoptimised && !setup.isKnownHang))
    startInspecting(session);
  return sandbox::confineProcess({STDOUT_FILENO, STDERR_FILENO, ReplyPipe});
}

/// Only returns an error.
Result<> serve() {
  lseek(RequestFile, 0, SEEK_SET);
  const Request request =
      INVIVO_TRY(readAll(RequestFile, "request", 4 * maxInputSize)
                     .and_then(decodeRequest));
  auto &status = *static_cast<Status *>(mmap(nullptr, sizeof(Status),
                                             PROT_READ | PROT_WRITE, MAP_SHARED,
                                             StatusFile, 0));
  const Image image = INVIVO_TRY(openImage(request.setup));
  const Code code =
      std::visit([](const auto &task) { return task.code; }, request.task);
  const Tiers tiers = INVIVO_TRY(chooseTiers(request.setup, code, image));
  if (code == Code::CacheOnly) {
    INVIVO_TRY(compile(tiers, request.setup, image, status));
    finish(CompileTask::Answer());
  }
  Session session(request.setup, image, tiers);
  INVIVO_TRY(startSession(session, status));
  std::visit(
      [&]<class T>(const T &task) {
        if constexpr (std::same_as<T, FuzzTask> || std::same_as<T, DebugTask>)
          perform(session, task, status);
        else if constexpr (!std::same_as<T, CompileTask>)
          finish(perform(session, task, status));
      },
      request.task);
  return fail("the task has no answer");
}

void run() {
  onFatalCompileError([](const std::string &reason) {
    finish(Error{"LLVM cannot compile the image's code: " + reason +
                 "; build the file at fault with plain clang, so that it runs "
                 "unchecked, and capture again"});
  });
  finish(serve().error());
}

} // namespace
} // namespace invivo::worker

int main(int /*count*/, char **arguments) {
  if (lseek(invivo::worker::StatusFile, 0, SEEK_END) !=
      sizeof(invivo::worker::Status)) {
    std::fputs("invivo-worker is started by invivo-jit-fuzz and invivo\n",
               stderr);
    return 2;
  }
  // The guest must not be able to reach any of the user's descriptors.
  dup2(invivo::worker::RequestFile, STDIN_FILENO);
  syscall(SYS_close_range, invivo::worker::StatusFile + 1, ~0U, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // In case the engine has died before that.
  if (pollfd pipe{invivo::worker::ReplyPipe}; poll(&pipe, 1, 0) > 0)
    return 1;
  // The engine says when to stop, and reports a file that is too large.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    std::signal(signal, SIG_IGN);
  invivo::sandbox::runOnOwnStack(arguments, invivo::worker::run);
}
