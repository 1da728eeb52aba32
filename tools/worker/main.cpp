// invivo-worker: started by libinvivo for one task. Not a command for users.
#include "jit/compile.h"
#include "tools/worker/start_up.h"
#include "tools/worker/tasks.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace invivo::worker {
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
  const Image image = INVIVO_TRY(Image::open(request.image));
  if (image.id != request.plan.imageId)
    return fail("'{}' was replaced while in use; run the command again",
                request.image);

  Session session(request, image);
  const bool measures = request.task == Request::Task::MeasureLines;
  INVIVO_TRY(
      session.start(measures ? Flavour::Lines : Flavour::Fuzzing, status));
  if (request.task == Request::Task::Fuzz)
    fuzz(session, status);
  finish(measures ? measureLines(session, status) : replay(session));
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
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The supervisor says when to stop, and reports a file that is too large.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    std::signal(signal, SIG_IGN);
  invivo::worker::runOnOwnStack(arguments, invivo::worker::run);
}
