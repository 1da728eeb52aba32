#include "tools/commands/capturing.h"

#include "tools/libinvivo/installation.h"
#include "typesys/support/text.h"

#include <unistd.h>

#include <csignal>

namespace invivo::console {

void addCaptureOptions(CLI::App &app, CaptureOptions &options,
                       Acceptances *accepted) {
  addPointOptions(app, options.points, options.config,
                  "A function to capture; repeatable (default: discover them)",
                  accepted);
  app.add_option("--calls", options.callsPerPoint,
                 "Snapshots for each point (default: 3; 12 if calls differ)")
      ->type_name("N")
      ->check(numberFrom(1, 10'000));
  app.add_option("--file-limit", options.fileMegabytes,
                 "How much of the program's files to save (default: 256)")
      ->type_name("MB")
      ->check(numberFrom(0, 8000));
  app.add_option("--image-limit", options.imageMegabytes,
                 "The size beyond which snapshots are dropped (default: 200)")
      ->type_name("MB")
      ->check(numberFrom(1, 1'000'000));
  app.add_option("host", options.command,
                 "The program and its arguments, after --")
      ->type_name("")
      ->required();
  app.positionals_at_end();
}

CaptureOutcome captureHost(CaptureOptions options) {
  CaptureOutcome outcome;
  options.runtimeLibrary = runtimeLibraryPath();
  // A terminal sends its Ctrl-C to the host as well.
  options.pendingSignal = [&]() -> std::optional<int> {
    const int signal = takeSignal();
    if (signal == 0)
      return std::nullopt;
    outcome.wasTerminated |= signal != SIGINT;
    return signal == SIGINT && tcgetpgrp(STDERR_FILENO) == getpgrp() ? 0
                                                                     : signal;
  };
  const auto result = capture(options);
  if (!result) {
    say(result.error().message);
    return outcome;
  }
  for (const std::string &warning : result->warnings)
    say("warning: " + warning);
  std::vector<std::string> saved;
  std::size_t seeds = 0;
  for (const CapturedPoint &point : result->points) {
    saved.push_back(counted(point.snapshots, "call") + " of " + point.function);
    seeds += point.seeds;
  }
  say(fmt::format("saved {} in '{}' ({:.1f} MB)", joined(saved),
                  options.image.string(),
                  static_cast<double>(result->imageSize) / megabyte));
  if (seeds > 0)
    say(fmt::format("kept the arguments of {} as seeds",
                    counted(seeds, "more call")));
  outcome.hostStatus = result->hostStatus;
  return outcome;
}

} // namespace invivo::console
