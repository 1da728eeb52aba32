// Messages, signals and exit statuses, and running a job in an engine.
#pragma once

#include "tools/model/options/option_table.h"

namespace invivo::console {

enum ExitStatus : std::uint8_t {
  NoFinding = 0,
  Findings = 1,
  CouldNotRun = 2,
  /// invivo-capture's, whose other statuses are the host's.
  CaptureFailed = 125,
};

/// What the user has typed.
struct Invocation {
  /// Only the given ones.
  Json options = Json::object();
  std::set<std::string> switches;

  bool wantsJson() const { return switches.contains("--json"); }
};

/// A flag that only the command itself looks at.
struct Switch {
  std::string name;
  std::string help;
  bool isRequired = false;
  /// For one that is ignored, and takes a value.
  const char *valueName = nullptr;
};

struct CommandLine {
  std::string name;
  std::string description;
  std::string remark;
  /// Its arguments in an example.
  std::string example;
  /// Bits of command::Command, which choose among the options of options.def.
  unsigned options = 0;
  std::vector<Switch> switches;
  std::function<int(const Invocation &)> run;
  std::vector<CommandLine> subcommands;
};

/// Returns the work that the arguments ask for, which for --help is none.
Result<std::function<int()>> parseArguments(const CommandLine &command,
                                            int count, char **arguments);

/// Parses the arguments, and returns what `run` does, or `failure`.
int runCommand(const CommandLine &command, int count, char **arguments,
               ExitStatus failure = CouldNotRun);

/// On standard error, after the command's name, and safe for a terminal.
void say(const std::string &message);
/// On standard error, as it is.
void show(std::string_view text);
/// Returns false, having said why, if standard output cannot take it.
bool print(const std::string &text);

/// While it is true, Ctrl-C is for the program that has the terminal. Otherwise
/// a second one ends the command.
void setHostRunning(bool isRunning);
bool wasInterrupted();

/// Returns false for an event that it does not take.
using EventHandler =
    std::function<bool(const std::string &event, const Json &value)>;

/// Passes SIGINT, SIGTERM and SIGHUP on to the job. Says its error, and the
/// notes that the handler does not take.
std::optional<Json> runJob(const char *operation, const Json &options,
                           const EventHandler &handler = {});

} // namespace invivo::console
