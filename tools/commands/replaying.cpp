#include "tools/commands/replaying.h"

#include "typesys/support/text.h"

#include <fmt/core.h>
#include <unistd.h>

namespace invivo::console {
namespace {

/// A terminal is not to act on it.
std::string hostsText(const std::string &bytes, int descriptor) {
  if (isatty(descriptor) == 0)
    return bytes;
  std::string text;
  std::istringstream lines(bytes);
  for (std::string line; std::getline(lines, line);)
    text += printable(line) + '\n';
  return text;
}

/// Standard output is the host's, so that it can be compared with a real run's.
bool showWritings(const api::Replay &replay, const std::string &verdict) {
  show(hostsText(replay.errors, STDERR_FILENO));
  if (!print(hostsText(replay.output.value_or(""), STDOUT_FILENO)))
    return false;
  if (!replay.refusedCalls.empty())
    say("this may differ from the real run, as these system calls were not "
        "carried out: " +
        joined(replay.refusedCalls));
  if (replay.finding)
    return print(verdict);
  show(verdict);
  return true;
}

bool canDebug(const ReplayOptions &options) {
  if (options.inputs.size() <= 1)
    return static_cast<bool>(finish(api::findDebugger()));
  say(fmt::format("--gdb takes one input, and {} were given; choose one",
                  options.inputs.size()));
  return false;
}

bool debug(const ReplayOptions &options, const api::Replay &replay) {
  if (!replay.finding) {
    say("gdb is not started, as there is no fault to stop at");
    return true;
  }
  setHostRunning(true);
  // The replay has said the same notes.
  return static_cast<bool>(
      finish(api::debug(options), {.onNote = [](const std::string &) {}}));
}

} // namespace

void addReplayOptions(CLI::App &app, ReplayOptions &options) {
  app.add_option("input", options.inputs,
                 "With none, the first captured call runs unchanged, on to the "
                 "host's exit")
      ->type_name("");
  addCodeOption(app, options.code);
  addExcludeOption(app, options.exclude);
  addPointOptions(app, options.points, options.config,
                  "The point, for an input with no plan beside it");
  app.add_flag("--gdb", options.wantsGdb, "Then stop at the fault in gdb")
      ->excludes("--json");
  app.add_flag("--undefined", options.checksUndefined,
               "Also find signed overflow and oversized shifts");
  addUntilOptions(app, options.until, options.maxSteps,
                  "as stored; with no input, exit");
  addConstraintOption(app, options.constraints);
  addTimeoutOption(app, options.timeoutSeconds, "as stored, or 5");
}

void addCheckOptions(CLI::App &app,
                     api::Excluding<api::CheckOptions> &options) {
  app.add_option("folder", options.folder, "A campaign's output folder")
      ->type_name("")
      ->required();
  app.add_option(
         "image", options.images,
         "Those that were fuzzed (default: those of the folder's campaign)")
      ->type_name("");
  addCodeOption(app, options.code);
  addConfigOption(app, options.config);
  addExcludeOption(app, options.exclude);
  addTimeoutOption(app, options.timeoutSeconds, "as stored");
  addLeaksOption(app, options.findsLeaks);
}

int replay(const ReplayOptions &options, bool wantsJson) {
  if (options.wantsGdb && !canDebug(options))
    return CouldNotRun;
  const auto result = finish(api::replay(options));
  if (!result)
    return CouldNotRun;
  const api::Replay &first = result->replays.front();
  if (!(first.output && !wantsJson ? showWritings(first, result->text)
                                   : print(*result, wantsJson)) ||
      (options.wantsGdb && !debug(options, first)))
    return CouldNotRun;
  bool found = false;
  for (const api::Replay &replay : result->replays) {
    if (replay.finding && !replay.finding->acceptance.empty())
      say(fmt::format("'{}' is accepted: {}", replay.input,
                      replay.finding->acceptance));
    found |= replay.finding && replay.finding->counts();
  }
  return found ? Findings : NoFinding;
}

int check(const api::Excluding<api::CheckOptions> &options, bool wantsJson) {
  const auto result = finish(api::check(options));
  if (!result || !print(*result, wantsJson))
    return CouldNotRun;
  if (std::ranges::any_of(result->remaining, &api::Finding::counts) ||
      std::ranges::any_of(result->added, &api::Finding::counts))
    return Findings;
  return result->undecided.empty() ? NoFinding : CouldNotRun;
}

} // namespace invivo::console
