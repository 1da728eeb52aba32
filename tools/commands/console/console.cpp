#include "tools/commands/console/console.h"

#include "tools/protocol/engine_process.h"
#include "typesys/support/files.h"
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
  // Only a second Ctrl-C ends the command at once. Tools such as timeout send
  // SIGTERM twice without meaning that.
  if (!isHostRunning && lastSignal.exchange(number) == SIGINT &&
      number == SIGINT) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

/// Signals are caught and not ignored, since the programs that we start would
/// inherit an ignored one.
void catchSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    if (std::signal(number, onSignal) == SIG_IGN && number != SIGXFSZ)
      std::signal(number, SIG_IGN);
}

} // namespace

int runCommand(const CommandLine &command, int count, char **arguments,
               ExitStatus failure) {
  commandName = command.name;
  const Result<std::function<int()>> run =
      parseArguments(command, count, arguments);
  try {
    catchSignals();
    if (run)
      return (*run)();
    say(run.error().message);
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

std::optional<Json> runJob(const char *operation, const Json &options,
                           const EventHandler &handler) {
  constexpr int tickMilliseconds = 100;
  for (EngineProcess engine(operation, options);;) {
    if (const int signal = pendingSignal.exchange(0))
      engine.signal(signal);
    const Json *next = engine.next(tickMilliseconds);
    if (!next)
      continue;
    const std::string event = next->at("event");
    const Json &value = next->at("value");
    const bool isTaken = handler && handler(event, value);
    if (event == "done")
      return std::optional<Json>(std::in_place, value);
    if (event == "error" || (event == "note" && !isTaken))
      say(value);
    if (event == "error")
      return std::nullopt;
  }
}

} // namespace invivo::console
