// invivo-worker: started by libinvivo for one task. Not a command for users.
#include "jit/compile.h"
#include "jit/drivers.h"
#include "sandbox/confinement.h"
#include "sandbox/guest/signals.h"
#include "tools/worker/start_up.h"
#include "tools/worker/tasks.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace invivo::worker {

void send(const Reply &reply) {
  if (!writeAll(ReplyPipe, encode(reply)))
    _exit(1);
}

void finish(const Reply &reply) {
  send(reply);
  // Not exit: libFuzzer would take it for the target's.
  _exit(0);
}

namespace {

/// Only returns an error.
Result<> perform() {
  lseek(RequestFile, 0, SEEK_SET);
  const Request request =
      INVIVO_TRY(readAll(RequestFile, "request", 4 * maxInputSize)
                     .and_then(decodeRequest));
  auto &status = *static_cast<Status *>(mmap(nullptr, sizeof(Status),
                                             PROT_READ | PROT_WRITE, MAP_SHARED,
                                             StatusFile, 0));
  Image image =
      INVIVO_TRY(Image::openPart(request.image, request.plan.snapshot));
  if (image.id != request.plan.imageId)
    return fail("'{}' was replaced while in use; run the command again",
                request.image);
  image.project.excluded = request.excluded;
  if (request.patch) {
    if (!request.mayLeaveOutCode)
      for (LoadedFile &file : request.patch->files)
        file.renewal.leftOut.clear();
    image.patch(request.plan.snapshot, request.patch);
  }

  const Tiers tiers = INVIVO_TRY(Tiers::choose(request, image));
  if (request.task == Request::Task::Compile) {
    INVIVO_TRY(tiers.compile(request, image, status));
    finish({});
  }

  Session session(request, image, tiers);
  session.startAgain = finish;
  INVIVO_TRY(claimAddresses(session.sandbox));
  std::vector<CompiledFile> files =
      INVIVO_TRY(tiers.compile(request, image, status));
  std::string drivers;
  if (request.plan.drivers)
    drivers =
        compileDrivers(request.plan.drivers->all,
                       INVIVO_TRY(ObjectCache::open(request.scratchFolder)));
  INVIVO_TRY(session.start(std::move(files), std::move(drivers), status));
  INVIVO_TRY(
      sandbox::confineProcess({STDOUT_FILENO, STDERR_FILENO, ReplyPipe}));
  if (session.flavour() == Flavour::Quick &&
      request.expectedKind == "timeout") {
    // The first worker has seen it last for all of the time.
    constexpr std::uint64_t longEnough = 2'000'000;
    sandbox::timeoutMicroseconds =
        std::min(sandbox::timeoutMicroseconds, longEnough);
    sandbox::flagsOfLastTicks = session.linked.code.counters;
  }
  switch (request.task) {
  case Request::Task::Minimise:
    finish(minimise(session, status));
  case Request::Task::Screen:
    finish(screen(session));
  case Request::Task::Sift:
    finish(sift(session));
  case Request::Task::Export:
    finish(prepareExport(session));
  case Request::Task::Debug:
    finish(debug(session));
  case Request::Task::FindBranches:
    finish(findBranches(session));
  case Request::Task::Survey:
    finish(survey(session));
  case Request::Task::Probe:
    finish(probe(session));
  case Request::Task::TryDrivers:
    finish(tryDrivers(session, status));
  case Request::Task::Fuzz:
    fuzz(session, status);
  case Request::Task::MeasureLines:
    finish(measureLines(session, status));
  case Request::Task::Replay:
  case Request::Task::Compile:
    break;
  }
  finish(replay(session));
}

void run() {
  onFatalCompileError([](const std::string &reason) {
    finish({Reply::Kind::Failed,
            "LLVM cannot compile the image's code: " + reason +
                "; build the file at fault with plain clang, so that it runs "
                "unchecked, and capture again"});
  });
  finish({Reply::Kind::Failed, perform().error().message});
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
  // Nothing of the user's is to be within reach.
  dup2(invivo::worker::RequestFile, STDIN_FILENO);
  syscall(SYS_close_range, invivo::worker::StatusFile + 1, ~0U, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // In case the supervisor has died before that.
  if (pollfd pipe{invivo::worker::ReplyPipe}; poll(&pipe, 1, 0) > 0)
    return 1;
  // The supervisor says when to stop, and reports a file that is too large.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    std::signal(signal, SIG_IGN);
  invivo::worker::runOnOwnStack(arguments, invivo::worker::run);
}
