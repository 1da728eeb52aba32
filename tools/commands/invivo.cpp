// invivo: the whole job in one step, and the commands that look at its files.
#include "capture/collector/function_names.h"
#include "tools/commands/capturing.h"
#include "tools/commands/fuzzing.h"
#include "tools/libinvivo/debugger/gdb.h"
#include "tools/libinvivo/json.h"
#include "tools/libinvivo/output_folder.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

#include <unistd.h>

#include <csignal>

namespace invivo {
namespace {

/// Of `invivo run`, where neither --time nor --runs is given.
constexpr double usualSeconds = 60;

struct Options : ReplayOptions {
  std::string command;
  bool wantsJson = false;
  bool wantsGdb = false;
  /// Of `invivo report`.
  Path folder;
  Path sourceRoot;
  CaptureOptions capture;
  console::FuzzOptions fuzz;
};

void defineOptions(CLI::App &app, Options &options) {
  app.description("Fuzzes a library through a program that uses it. See also "
                  "invivo-cc,\ninvivo-capture and invivo-jit-fuzz.");
  app.footer("Example:\n  invivo run -- ./test-parse photo.jpg");
  app.require_subcommand(1);
  const auto addBareCommand = [&](const char *name, const char *description,
                                  const char *footer) {
    CLI::App *command = app.add_subcommand(name, description)->footer(footer);
    command->set_version_flag("--version",
                              fmt::format("invivo {}", toolVersion));
    return command->callback([&options, name] { options.command = name; });
  };
  const auto addCommand = [&](const char *name, const char *description,
                              const char *footer,
                              const char *file = "A file from invivo-capture") {
    CLI::App *command = addBareCommand(name, description, footer);
    command->add_option("image", options.image, file)
        ->type_name("")
        ->required();
    command->add_flag("--json", options.wantsJson, "Print the result as JSON");
    return command;
  };
  CLI::App *run = addBareCommand(
      "run", "Captures a program, fuzzes it and reports",
      "With neither --time nor --runs, it fuzzes for 60 seconds. Exits with 0 "
      "for no\nfinding, 1 for findings, and 2 if it could not do the job.\n\n"
      "Example:\n  invivo run -- ./test-parse photo.jpg");
  console::addFuzzOptions(*run, options.fuzz);
  console::addCaptureOptions(*run, options.capture, &options.fuzz.accepted);
  addCommand("points", "Ranks the points, and prints them as a configuration",
             "Example:\n  invivo points exif.ivi > invivo.toml",
             "An image, or a program or library built with invivo-cc");
  addCommand("inspect", "Shows what an image holds",
             "Example:\n  invivo inspect exif.ivi");
  CLI::App *report = addBareCommand(
      "report", "Writes report.html, findings.sarif and lcov.info again",
      "Exits with 0 for no finding, 1 for findings, and 2 if it could not do "
      "the job.\n\nExample:\n  invivo report out");
  report->add_option("folder", options.folder, "A campaign's output folder")
      ->type_name("")
      ->required();
  console::addSourceRootOption(*report, options.sourceRoot);
  report->add_flag("--json", options.wantsJson, "Print the result as JSON");
  CLI::App *replay = addCommand(
      "replay", "Runs inputs again and prints their reports",
      "Exits with 0 for no finding, 1 for findings, and 2 if it could not do "
      "the "
      "job.\n\nExample:\n  invivo replay exif.ivi out/findings/3fa1c2d9/input");
  replay
      ->add_option("input", options.inputs,
                   "With none, the first captured call runs unchanged, on to "
                   "the host's exit")
      ->type_name("");
  console::addPointOptions(*replay, options.points, options.config,
                           "The point, for an input with no plan beside it",
                           &options.accepted);
  replay->add_flag("--gdb", options.wantsGdb, "Then stop at the fault in gdb")
      ->excludes("--json");
  replay->add_flag("--undefined", options.checksUndefined,
                   "Also find signed overflow and oversized shifts");
  console::addUntilOptions(*replay, options.until,
                           "as stored; with no input, exit");
  console::addConstraintOption(*replay, options.constraints);
  replay
      ->add_option(
          "--timeout", options.timeoutSeconds,
          "Processor time for one execution (default: as stored, or 5)")
      ->type_name("SECONDS")
      ->check(
          console::numberFrom(Limits::shortestTimeout, Limits::longestTimeout));
}

std::string megabytes(std::uint64_t bytes) {
  return fmt::format("{:.1f} MB", static_cast<double>(bytes) / megabyte);
}

std::string describe(const ImageDescription &image) {
  std::string text;
  const auto line = [&](const std::string &words) {
    text += printable(words) + '\n';
  };
  line(fmt::format("Image {}, {}, made by invivo {}", image.id,
                   megabytes(image.fileBytes), image.info.toolVersion));
  line("Command: " + joined(image.info.command, " "));
  for (std::size_t i = 0; i < image.snapshots.size(); ++i) {
    const SnapshotDescription &snapshot = image.snapshots[i];
    line("");
    line(fmt::format("Snapshot {}: {} {}:{}", i, snapshot.function,
                     snapshot.file, snapshot.line));
    for (const ArgumentDescription &argument : snapshot.arguments)
      line(fmt::format("  {}{}{} = {}{}{}", argument.type,
                       argument.type.ends_with('*') ? "" : " ", argument.name,
                       argument.value, argument.isFuzzed ? "  (fuzzed)" : "",
                       argument.notModelled.empty()
                           ? ""
                           : "  (not modelled: " + argument.notModelled + ")"));
    line(snapshot.obstacle.empty()
             ? "  Constraints: " + (snapshot.constraints.empty()
                                        ? "none"
                                        : joined(snapshot.constraints))
             : "  Not fuzzed: " + snapshot.obstacle);
    line(fmt::format("  Memory: {}, with {} in {}",
                     megabytes(snapshot.memoryBytes),
                     counted(snapshot.heapBytes, "byte"),
                     counted(snapshot.heapBlocks, "heap block")));
    line("  Saved with it: " + counted(snapshot.savedFiles, "file"));
    line("  Called from:");
    for (const StackFrame &frame : snapshot.callers)
      line("    " + describeFrame(frame));
  }
  for (const auto &[heading, names] :
       {std::pair{"Source files with bitcode:", &image.sourceFiles},
        {"Code without bitcode, which runs unchecked:",
         &image.withoutBitcode}}) {
    line("");
    line(heading);
    for (const std::string &name : *names)
      line("  " + name);
  }
  return text;
}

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

std::string describe(const std::vector<ReplayResult> &results) {
  std::string text;
  for (const ReplayResult &result : results) {
    const std::string subject =
        printable(result.input.empty() ? "The captured call of " + result.point
                                       : result.input);
    if (!result.finding)
      text += fmt::format("{}: no finding; {}\n", subject, result.ending);
    else if (results.size() == 1)
      text += result.finding->report;
    else
      text += fmt::format("{}:\n{}\n", subject, result.finding->report);
  }
  return text;
}

/// Standard output is the host's, so that it can be compared with a real run's.
bool showWritings(const ReplayResult &result) {
  writeAll(STDERR_FILENO, hostsText(result.errors, STDERR_FILENO));
  if (!console::print(hostsText(result.output, STDOUT_FILENO)))
    return false;
  if (!result.refusedCalls.empty())
    console::say(
        "this may differ from the real run, as these system calls were "
        "not carried out: " +
        joined(result.refusedCalls));
  const std::string verdict = describe(std::vector{result});
  return result.finding ? console::print(verdict)
                        : writeAll(STDERR_FILENO, verdict);
}

std::string describe(const Ranking &ranking) { return toToml(ranking); }

std::string describe(const Reports &reports) {
  return printable(fmt::format("Wrote {}, {} and {}, with {}",
                               reports.html.string(), reports.sarif.string(),
                               reports.lcov.string(),
                               counted(reports.findings, "finding"))) +
         '\n';
}

template <class T> bool show(const Result<T> &result, const Options &options) {
  if (!result)
    console::say(result.error().message);
  return result && console::print(options.wantsJson ? toJson(*result)
                                                    : describe(*result));
}

int captureAndFuzz(CaptureOptions capture, console::FuzzOptions fuzz) {
  // Before the host runs, and before its image replaces one that is in use.
  const auto output = checkCampaign(fuzz).and_then(
      [&] { return OutputFolder::open(fuzz.output); });
  if (!output) {
    console::say(output.error().message);
    return console::CouldNotRun;
  }
  capture.image = fuzz.output / "image.ivi";
  fuzz.images = {capture.image};
  capture.divertsOutput = fuzz.wantsJson;
  const auto [hostStatus, wasTerminated] = console::captureHost(capture);
  if (!hostStatus || wasTerminated)
    return console::CouldNotRun;
  if (*hostStatus != 0)
    console::say(fmt::format("'{}' ended with status {}",
                             capture.command.front(), *hostStatus));
  // As a configuration, since a point that was not reached is no mistake.
  fuzz.config = choosePoints(capture.config, capture.points);
  if (!fuzz.seconds && !fuzz.runs)
    fuzz.seconds = usualSeconds;
  return console::fuzzImages(fuzz, &*output);
}

int writeReportsAgain(const Options &options) {
  const auto reports = writeReports(options.folder, options.sourceRoot);
  if (!show(reports, options))
    return console::CouldNotRun;
  return reports->findings > 0 ? console::Findings : console::NoFinding;
}

bool succeeds(const Result<> &result) {
  if (!result)
    console::say(result.error().message);
  return result.has_value();
}

Result<> checkDebugging(const Options &options) {
  if (options.inputs.size() > 1)
    return fail("--gdb takes one input, and {} were given; choose one",
                options.inputs.size());
  return checkGdb();
}

Result<> debug(const ReplayResult &result) {
  if (!result.finding) {
    console::say("gdb is not started, as there is no fault to stop at");
    return {};
  }
  // Ctrl-C is now for gdb.
  std::signal(SIGINT, [](int) {});
  return debugInGdb(result);
}

int replayInputs(Options &options) {
  if (options.wantsGdb && !succeeds(checkDebugging(options)))
    return console::CouldNotRun;
  options.isCancelled = console::wasInterrupted;
  const auto results = replay(options);
  const bool isHosts =
      results && results->front().hasWritings && !options.wantsJson;
  if (!(isHosts ? showWritings(results->front()) : show(results, options)) ||
      (options.wantsGdb && !succeeds(debug(results->front()))))
    return console::CouldNotRun;
  bool found = false;
  for (const ReplayResult &result : *results)
    if (!result.acceptance.empty())
      console::say(
          fmt::format("'{}' is accepted: {}", result.input, result.acceptance));
    else
      found |= result.finding && result.finding->doubt.empty();
  return found ? console::Findings : console::NoFinding;
}

int run(Options &options) {
  if (options.command == "run")
    return captureAndFuzz(options.capture, options.fuzz);
  if (options.command == "replay")
    return replayInputs(options);
  if (options.command == "report")
    return writeReportsAgain(options);
  return (options.command == "points" ? show(rankPoints(options.image), options)
                                      : show(inspect(options.image), options))
             ? console::NoFinding
             : console::CouldNotRun;
}

} // namespace
} // namespace invivo

int main(int count, char **arguments) {
  using namespace invivo;
  Options options;
  return console::runCommand(
      "invivo", count, arguments, console::CouldNotRun,
      [&](CLI::App &app) { defineOptions(app, options); },
      [&] { return run(options); });
}
