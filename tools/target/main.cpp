// invivo-target: with a snapshot and its code appended, a libFuzzer target. It
// is linked statically, so that it runs on any Linux that the sandbox does.
#include "capture/image/queries/cpu.h"
#include "jit/code/compiled_file_fields.h"
#include "sandbox/fuzzer/fuzzer_bridge.h"
#include "sandbox/kernel/signals.h"
#include "sandbox/start_up.h"
#include "tools/protocol/payload.h"
#include "tools/session/session.h"
#include "tools/target/endings.h"
#include "tools/target/tester.h"
#include "tools/triage/judge/self_check.h"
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

/// Called at the first input, since libFuzzer has installed its own handlers by
/// then.
void takeBackSignals() {
  sandbox::installSignalHandlers();
  block({SIGALRM, SIGINT, SIGTERM, SIGUSR1, SIGUSR2});
}

/// Only returns an error.
Result<> fuzz() {
  const Settings settings = Settings::read(sandbox::ownCommandLine());
  Payload payload = INVIVO_TRY(unpack(sandbox::ownProgram()));
  const Image image =
      INVIVO_TRY(Image::parse(sandbox::ownProgram(), std::move(payload.image)));
  INVIVO_TRY(checkCpu(image));
  Request request = INVIVO_TRY(decodeRequest(std::move(payload.request)));
  Setup &setup = request.setup;
  setup.options.findsLeaks = settings.findsLeaks;
  setup.plan.limits = settings.limits;
  auto files =
      INVIVO_TRY(fromBytes<std::vector<CompiledFile>>(std::move(payload.code)));

  Session session(setup, image, {Code::Complete, {files.at(0).flavour}});
  Status status{};
  INVIVO_TRY(claimAddresses(session.sandbox));
  INVIVO_TRY(session.start(std::move(files), {}, status));
  if (const auto objection = checkSnapshot(session))
    return fail("cannot run the captured call of '{}': {}", setup.plan.function,
                objection->reason);
  std::vector<std::string> words = session.dictionaryWords();
  Tester tester(session, settings, std::get<FuzzTask>(request.task).shortShare);
  discountMemorySoFar();
  startSignalThread();
  bool hasBegun = false;
  sandbox::runFuzzer(
      {.layout = setup.plan.layout,
       .captured = setup.captured,
       .counters = session.feedback.all(),
       .edges = session.feedback.counters(),
       .countingCode = session.countingCode(),
       .words = std::move(words),
       .seed = settings.seed,
       .onLoaded = [&] { tester.beginMutations(); },
       .commandLine = sandbox::ownCommandLine(),
       .onNovel = [&](std::string_view input) { tester.onNovel(input); },
       // So that it starts from a real call even with no corpus.
       .firstInput = settings.isReducing ? "" : session.seed(),
       .onlyReduces = settings.isReducing},
      [&](std::string_view input, bool isRepair) {
        if (!std::exchange(hasBegun, true))
          takeBackSignals();
        return tester.test(input, isRepair);
      });
}

void run() {
  show(printable("invivo: " + fuzz().error().message) + '\n');
  _exit(2);
}

} // namespace
} // namespace invivo::target

int main(int /*count*/, char **arguments) {
  invivo::sandbox::runOnOwnStack(arguments, invivo::target::run);
}
