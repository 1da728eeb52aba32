// invivo-target: with a snapshot and its code appended, a libFuzzer target. It
// is linked statically, so that it runs on any Linux that the sandbox does.
#include "capture/image/cpu.h"
#include "jit/compiled_file_fields.h"
#include "sandbox/fuzzer_bridge.h"
#include "sandbox/guest/signals.h"
#include "tools/target/cargo.h"
#include "tools/target/endings.h"
#include "tools/target/tester.h"
#include "tools/worker/self_check.h"
#include "tools/worker/start_up.h"
#include "tools/worker/words.h"
#include "typesys/support/text.h"

#include <unistd.h>

#include <csignal>
#include <thread>

namespace invivo::target {
namespace {

using namespace worker;

void block(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals)
    sigaddset(&set, signal);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

/// libFuzzer's handlers cannot run on the guest's thread pointer, so an idle
/// thread takes their signals. Neither it nor libFuzzer's own takes our timer.
void startSignalThread() {
  block({SIGVTALRM});
  std::thread([] {
    for (;;)
      pause();
  }).detach();
}

/// At the first input, as libFuzzer has set its handlers by then.
void takeBackSignals() {
  sandbox::installSignalHandlers();
  block({SIGALRM, SIGINT, SIGTERM, SIGUSR1, SIGUSR2});
}

/// Only returns an error.
Result<> fuzz() {
  const Settings settings = Settings::read(ownCommandLine());
  Cargo cargo = INVIVO_TRY(unpack(ownProgram()));
  const Image image =
      INVIVO_TRY(Image::parse(ownProgram(), std::move(cargo.image)));
  INVIVO_TRY(checkCpu(image));
  Request request = INVIVO_TRY(decodeRequest(std::move(cargo.request)));
  request.findsLeaks = settings.findsLeaks;
  request.plan.limits = settings.limits;
  auto files =
      INVIVO_TRY(fromBytes<std::vector<CompiledFile>>(std::move(cargo.code)));

  Session session(request, image, {{files.at(0).flavour}});
  Status status{};
  INVIVO_TRY(claimAddresses(session.sandbox));
  INVIVO_TRY(session.start(std::move(files), {}, status));
  if (const auto objection = checkSnapshot(session))
    return fail("cannot run the captured call of '{}': {}",
                request.plan.function, objection->reason);
  std::vector<std::string> words = wordsOf(session);
  Tester tester(session, settings);
  discountMemorySoFar();
  startSignalThread();
  bool hasBegun = false;
  sandbox::runFuzzer(
      {.layout = request.plan.layout,
       .captured = request.captured,
       .counters = session.feedback.counters(),
       .words = std::move(words),
       .seed = settings.seed,
       .onLoaded = [&] { tester.beginMutations(); },
       .commandLine = ownCommandLine(),
       .onNovel = [&](std::string_view input) { tester.onNovel(input); },
       // So that it starts from a real call even with no corpus.
       .firstInput = settings.isReducing ? "" : session.seed(),
       .onlyReduces = settings.isReducing},
      [&](std::string_view input) {
        if (!std::exchange(hasBegun, true))
          takeBackSignals();
        return tester.test(input);
      });
}

void run() {
  show(printable("invivo: " + fuzz().error().message) + '\n');
  _exit(2);
}

} // namespace
} // namespace invivo::target

int main(int /*count*/, char **arguments) {
  invivo::worker::runOnOwnStack(arguments, invivo::target::run);
}
