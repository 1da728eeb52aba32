// What the commands share: messages, signals and exit statuses. They know
// nothing of invivo but its API.
#pragma once

#include <CLI/CLI.hpp>
#include <invivo/api.h>

namespace invivo::console {

enum ExitStatus : std::uint8_t {
  NoFinding = 0,
  Findings = 1,
  CouldNotRun = 2,
  /// invivo-capture's, whose other statuses are the host's.
  CaptureFailed = 125,
};

/// Lets `define` add the options, parses them, and returns what `run` does, or
/// `failure`.
int runCommand(const std::string &name, int count, char **arguments,
               ExitStatus failure,
               const std::function<void(CLI::App &)> &define,
               const std::function<int()> &run);

/// On standard error, after the command's name, and safe for a terminal.
void say(const std::string &message);
/// On standard error, as it is.
void show(std::string_view text);

/// Returns false, having said why, if standard output cannot take it.
bool print(const std::string &text);
inline bool print(const api::Printed &result, bool wantsJson) {
  return print(wantsJson ? result.json : result.text);
}

/// While it is true, Ctrl-C is for the program that has the terminal. Otherwise
/// a second one ends the command.
void setHostRunning(bool isRunning);
bool wasInterrupted();

/// Until its end, passing SIGINT, SIGTERM and SIGHUP on to it. Its notes are
/// said unless the observer takes them.
void follow(api::Job &job, api::Observer observer);

/// The same, and says its error.
template <class T>
api::Result<T> finish(api::Task<T> task, const api::Observer &observer = {}) {
  follow(task, observer);
  api::Result<T> result = task.wait();
  if (!result)
    say(result.error().message);
  return result;
}

} // namespace invivo::console
