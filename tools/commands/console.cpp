#include "tools/commands/console.h"

#include "capture/image/files.h"
#include "tools/libinvivo/config/config_file.h"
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

void addUntilOptions(CLI::App &app, UntilOptions &options,
                     const std::string &byDefault) {
  using Kind = UntilOptions::Kind;
  app.add_option_function<std::string>(
         "--until",
         [&](const std::string &word) {
           options.kind = word == "return" ? Kind::Return
                          : word == "exit" ? Kind::Exit
                                           : Kind::Auto;
         },
         fmt::format("Where an execution ends (default: {})", byDefault))
      ->type_name("")
      ->check(CLI::IsMember({"return", "exit", "auto"}));
  app.add_option("--max-steps", options.steps,
                 "How many calls the host may make after the return")
      ->type_name("N")
      ->check(numberFrom(1, Until::mostSteps));
}

void addPointOptions(CLI::App &app, std::vector<std::string> &points,
                     Config &config, const std::string &helpOfPoint,
                     Acceptances *accepted) {
  app.add_option("--point", points, helpOfPoint)
      ->type_name("FUNCTION")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--config",
         [&config, accepted](const std::string &path) {
           auto read = readConfig(path);
           if (!read)
             throw std::runtime_error(read.error().message);
           config = std::move(read->points);
           if (accepted)
             *accepted = std::move(read->accepted);
         },
         "Points, constraints and accepted findings")
      ->type_name("FILE");
}

void addSourceRootOption(CLI::App &app, Path &root) {
  app.add_option("--source-root", root,
                 "What the reports' paths are relative to (default: guessed)")
      ->type_name("DIR");
}

void addConstraintOption(CLI::App &app, std::vector<std::string> &constraints) {
  app.add_option("--constraint", constraints,
                 "Such as 'len(data) == size' or 'file(path)'; repeatable")
      ->type_name("EXPR")
      ->allow_extra_args(false);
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
