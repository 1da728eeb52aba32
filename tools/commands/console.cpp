#include "tools/commands/console.h"

#include "capture/image/files.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace invivo::console {
namespace {

std::string commandName;
std::atomic<int> pendingSignal = 0;

void onSignal(int number) {
  // A write past the file size limit then fails, and is reported as any other.
  if (number == SIGXFSZ)
    return;
  // Tools such as timeout send SIGTERM twice; only a person insists.
  if (pendingSignal.exchange(number) == SIGINT && number == SIGINT) {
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
    app.set_version_flag("--version", fmt::format("{} {}", name, toolVersion));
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

CLI::Validator numberFrom(double least, double most) {
  return {[=](const std::string &text) {
            char *end = nullptr;
            const double value = std::strtod(text.c_str(), &end);
            return !text.empty() && *end == 0 && value >= least && value <= most
                       ? ""
                       : fmt::format("'{}' is not a plain number from {} to {}",
                                     text, least, most);
          },
          ""};
}

void addUntilOption(CLI::App &app) {
  app.add_option("--until", "Where an execution ends: when the point returns")
      ->check(CLI::IsMember({"return"}));
}

void say(const std::string &message) {
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);)
    writeAll(STDERR_FILENO,
             fmt::format("{}: {}\n", commandName, printable(line)));
}

bool print(const std::string &text) {
  if (writeAll(STDOUT_FILENO, text))
    return true;
  say(fileError("write to", "standard output", errno).value().message);
  return false;
}

int takeSignal() { return pendingSignal.exchange(0); }
bool wasInterrupted() { return pendingSignal != 0; }

} // namespace invivo::console
