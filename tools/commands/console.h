// What the commands share: options, messages, signals and exit statuses.
#pragma once

#include "tools/libinvivo/until.h"

#include <CLI/CLI.hpp>

#include <functional>
#include <string>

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

/// Refuses anything but a number in the range, in words that say so.
CLI::Validator numberFrom(double least, double most);

/// --until and --max-steps.
void addUntilOptions(CLI::App &app, UntilOptions &options,
                     const std::string &byDefault);
/// --point and --config. The file is read as the options are parsed.
/// `accepted` may be null.
void addPointOptions(CLI::App &app, std::vector<std::string> &points,
                     Config &config, const std::string &helpOfPoint,
                     Acceptances *accepted);
void addSourceRootOption(CLI::App &app, Path &root);
void addConstraintOption(CLI::App &app, std::vector<std::string> &constraints);

/// On standard error, after the command's name, and safe for a terminal.
void say(const std::string &message);

/// Returns false, having said why, if standard output cannot take it.
bool print(const std::string &text);

/// The last SIGINT, SIGTERM or SIGHUP, or 0. A second one ends the command,
/// unless this has cleared the first.
int takeSignal();
bool wasInterrupted();

} // namespace invivo::console
