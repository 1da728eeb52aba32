#include "tools/commands/fuzzing.h"

#include "tools/commands/progress.h"
#include "tools/libinvivo/json.h"
#include "typesys/support/text.h"

#include <unistd.h>

namespace invivo::console {
namespace {

std::vector<std::string> describeWaypoints(const Summary &summary,
                                           const Path &output) {
  std::vector<std::string> lines;
  if (!summary.waypoints.empty())
    lines.emplace_back("Waypoints:");
  for (const auto &[name, best] : summary.waypoints) {
    if (best.input.empty()) {
      lines.push_back(fmt::format("  {}: no input gave it a value", name));
      continue;
    }
    lines.push_back(fmt::format(
        "  {}: {}{}{} against the captured call's {}, in {} at {}:{}", name,
        best.value, best.unit.empty() ? "" : " ", best.unit, best.captured,
        best.function, best.file, best.line));
    lines.push_back("    " + shellWord(output / best.input));
  }
  return lines;
}

std::vector<std::string> describeDiff(const DiffSummary &diff) {
  std::vector<std::string> lines = {fmt::format(
      "Changed lines: {} of {} reached",
      diff.changedLines - countLines(diff.unreached), diff.changedLines)};
  for (const auto &[file, numbers] : diff.unreached) {
    std::vector<std::string> runs;
    for (const auto &[first, last] : runsOf(numbers))
      runs.push_back(first == last ? std::to_string(first)
                                   : fmt::format("{}-{}", first, last));
    lines.push_back(fmt::format("  never reached: {}:{}", file, joined(runs)));
  }
  if (!diff.absentFiles.empty())
    lines.push_back("  no captured function is from " +
                    joined(diff.absentFiles));
  return lines;
}

std::string describe(const Summary &summary, const FuzzOptions &options) {
  std::string text;
  const auto line = [&](const std::string &words) {
    text += printable(words) + '\n';
  };
  line(fmt::format("{} in {:.1f} s", counted(summary.executions, "execution"),
                   summary.seconds));
  for (const PointSummary &point : summary.points)
    line(fmt::format("  {} ({}): {} in the corpus", point.label,
                     point.describeInputs(), counted(point.corpus, "input")));
  if (!summary.leftOut.empty())
    line(fmt::format("Left out, for lack of time: {}; run again, or choose "
                     "them with --point",
                     joined(summary.leftOut)));
  line(fmt::format(
      "Library lines: {} by the captured calls, {} by fuzzing, of {}",
      summary.lines.captured, summary.lines.fuzzed, summary.lines.total));
  if (summary.hasSynthesis)
    line(fmt::format("Drivers: {}{}", summary.describeDrivers(),
                     summary.droppedDrivers.empty() ? ""
                                                    : "; the report says why"));
  if (summary.diff)
    std::ranges::for_each(describeDiff(*summary.diff), line);
  std::ranges::for_each(describeWaypoints(summary, options.output), line);
  for (const auto &[name, count] : summary.refusedCalls)
    line(fmt::format("The system call '{}' was not carried out in {}", name,
                     counted(count, "execution")));
  if (summary.unfinished > 0)
    line(counted(summary.unfinished, "execution") +
         " needed a thread or a function that the snapshot lacks");
  const auto list = [&](const std::vector<SavedFinding> &findings) {
    for (const SavedFinding &finding : findings) {
      const std::string reason = finding.doubt + finding.acceptance;
      line(fmt::format("  {} in {} at {}:{}{}{}{}", finding.kind,
                       finding.function, finding.file, finding.line,
                       finding.synthesizedCall.empty() ? "" : " (synthesized)",
                       reason.empty() ? "" : ": ", reason));
      line(fmt::format("    invivo replay {} {}", shellWord(finding.image),
                       shellWord(options.output / finding.inputFile)));
    }
  };
  line("Report: " + (options.output / "report.html").string());
  if (!summary.accepted.empty())
    line(fmt::format("{} accepted:", summary.accepted.size()));
  list(summary.accepted);
  if (!summary.doubtful.empty())
    line(fmt::format("{} doubtful:", summary.doubtful.size()));
  list(summary.doubtful);
  if (summary.unlistedDoubts > 0)
    line(fmt::format("  and {} of drivers, not saved; --synthesize FUNCTION "
                     "lists those of one function",
                     summary.unlistedDoubts));
  line(summary.findings.empty()
           ? "No findings"
           : counted(summary.findings.size(), "finding") + ":");
  list(summary.findings);
  return text;
}

} // namespace

void addFuzzOptions(CLI::App &app, FuzzOptions &options) {
  options.output = "invivo-out";
  app.add_option("-o,--output", options.output,
                 "The folder for the results (default: invivo-out)")
      ->type_name("DIR");
  app.add_option("--time", options.seconds,
                 "How long to fuzz, not counting compilation")
      ->type_name("SECONDS")
      ->check(numberFrom(0.001, 1e9));
  app.add_option("--runs", options.runs, "How many executions to make")
      ->type_name("N")
      ->check(numberFrom(1, 1e18));
  app.add_option("--seed", options.seed, "With --runs, makes the result repeat")
      ->type_name("N")
      ->check(numberFrom(0, UINT32_MAX));
  app.add_option("--jobs", options.jobs,
                 "Workers that fuzz at once (default: 1)")
      ->type_name("N")
      ->check(numberFrom(1, 256));
  app.add_option("--corpus", options.corpusFolders,
                 "More inputs to start from; only read; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option("--dict", options.dictionary, "A libFuzzer or AFL dictionary")
      ->type_name("FILE");
  app.add_option("--max-len", options.maxLength,
                 "The longest input (default: the longest seed, or 4096)")
      ->type_name("BYTES")
      ->check(numberFrom(1, worker::maxInputSize));
  app.add_option("--timeout", options.limits.timeoutSeconds,
                 "Processor time for one execution (default: 5)")
      ->type_name("SECONDS")
      ->check(numberFrom(Limits::shortestTimeout, Limits::longestTimeout));
  app.add_option("--memory", options.limits.memoryMegabytes,
                 "What one execution may allocate (default: 2048)")
      ->type_name("MB")
      ->check(numberFrom(1, Limits::mostMemory));
  app.add_option_function<std::string>(
         "--out-of-memory",
         [&](const std::string &word) {
           options.limits.returnsNull = word == "null";
         },
         "What an allocation beyond that gives (default: finding)")
      ->type_name("")
      ->check(CLI::IsMember({"finding", "null"}));
  app.add_flag("--fail-allocations", options.failsAllocations,
               "Also make each allocation fail in turn");
  app.add_flag("--undefined", options.checksUndefined,
               "Also find signed overflow and oversized shifts");
  app.add_flag_callback(
      "--no-leaks", [&] { options.findsLeaks = false; },
      "Do not look for leaks");
  app.add_option("--synthesize", options.synthesized,
                 "Fuzz a function that the host never called, or with auto, "
                 "all public ones too; repeatable")
      ->type_name("FUNCTION")
      ->allow_extra_args(false);
  app.add_option("--waypoints", options.waypoints,
                 "Steer by these too: slow, perf, mem, cmp, valid, or your own")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--diff",
         [&](const std::string &path) {
           auto diff = readDiff(path);
           if (!diff)
             throw std::runtime_error(diff.error().message);
           options.diff = std::move(*diff);
         },
         "Steer towards this change, from git diff or diff -u")
      ->type_name("FILE");
  addSourceRootOption(app, options.sourceRoot);
  addUntilOptions(app, options.until, "auto");
  addConstraintOption(app, options.constraints);
  app.add_flag("--json", options.wantsJson, "Print summary.json as the result");
}

int fuzzImages(const FuzzOptions &options, const OutputFolder *output) {
  ProgressDisplay progress;
  const auto summary = runCampaign(
      options,
      {.onProgress = [&](const Progress &now) { progress.show(now); },
       .onFinding =
           [&](const SavedFinding &finding) {
             progress.clear();
             if (finding.doubt.empty() && finding.acceptance.empty())
               writeAll(STDERR_FILENO, finding.report + '\n');
           },
       .onNote =
           [&](const std::string &note) {
             progress.clear();
             say(note);
           },
       .isCancelled = wasInterrupted},
      output);
  progress.clear();
  if (!summary) {
    say(summary.error().message);
    return CouldNotRun;
  }
  if (!print(options.wantsJson ? toJson(*summary)
                               : describe(*summary, options)))
    return CouldNotRun;
  return summary->findings.empty() ? NoFinding : Findings;
}

} // namespace invivo::console
