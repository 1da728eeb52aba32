#include "tools/commands/console.h"

#include "capture/image/files.h"
#include "typesys/support/text.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace invivo::console {
namespace {

std::string commandName;
std::atomic<int> pendingSignal = 0;
std::atomic<int> lastSignal = 0;
std::atomic<bool> isHostRunning = false;

void onSignal(int number) {
  // A write past the file size limit then fails, and is reported as any other.
  if (number == SIGXFSZ)
    return;
  pendingSignal = number;
  // Tools such as timeout send SIGTERM twice; only a person insists.
  if (!isHostRunning && lastSignal.exchange(number) == SIGINT &&
      number == SIGINT) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

/// Handlers, unlike ignoring, do not pass on to the programs that we start.
void catchSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    if (std::signal(number, onSignal) == SIG_IGN && number != SIGXFSZ)
      std::signal(number, SIG_IGN);
}

} // namespace

int runCommand(const std::string &name, int count, char **arguments,
               ExitStatus failure,
               const std::function<void(CLI::App &)> &define,
               const std::function<int()> &run) {
  commandName = name;
  try {
    CLI::App app("", name);
    app.set_version_flag("--version",
                         fmt::format("{} {}", name, api::version()));
    define(app);
    try {
      app.parse(count, arguments);
    } catch (const CLI::Success &request) {
      return app.exit(request);
    }
    catchSignals();
    return run();
  } catch (const CLI::ParseError &problem) {
    say(fmt::format("{}; see '{} --help'", problem.what(), name));
  } catch (const std::exception &problem) {
    say(problem.what());
  }
  return failure;
}

void say(const std::string &message) {
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);)
    show(fmt::format("{}: {}\n", commandName, printable(line)));
}

void show(std::string_view text) { writeAll(STDERR_FILENO, text); }

bool print(const std::string &text) {
  if (writeAll(STDOUT_FILENO, text))
    return true;
  say(fileError("write to", "standard output", errno).value().message);
  return false;
}

void setHostRunning(bool isRunning) { isHostRunning = isRunning; }
bool wasInterrupted() { return lastSignal != 0; }

void follow(api::Job &job, api::Observer observer) {
  constexpr int tickMilliseconds = 100;
  if (!observer.onNote)
    observer.onNote = say;
  do
    if (const int signal = pendingSignal.exchange(0))
      job.signal(signal);
  while (!job.poll(observer, tickMilliseconds));
}

} // namespace invivo::console
