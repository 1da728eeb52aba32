// The results of the commands, for people.
#include "tools/engine/reports/reports.h"

#include "capture/collector/code/function_names.h"
#include "tools/engine/store/output_folder.h"
#include "tools/model/formats/finding_files.h"

namespace invivo {
namespace {

std::string megabytes(std::uint64_t bytes) {
  return fmt::format("{:.1f} MB", static_cast<double>(bytes) / megabyte);
}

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
    lines.push_back("    " + shellPath(output / best.input));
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

/// How many entries of a list the terminal shows. The page has them all.
constexpr std::size_t mostShown = 3;

std::vector<std::string>
describeOmissions(const std::vector<Omission> &omissions) {
  std::vector<std::string> lines;
  if (!omissions.empty())
    lines.push_back(
        omissions.size() <= mostShown
            ? "Not fuzzed:"
            : fmt::format("Not fuzzed, the largest of {}:", omissions.size()));
  for (std::size_t i = 0; i < std::min(omissions.size(), mostShown); ++i) {
    const auto &[function, reason, remedy, unreached] = omissions[i];
    lines.push_back(fmt::format("  {} ({}): {}", function,
                                counted(unreached, "unreached line"), reason));
    lines.push_back("    " + remedy);
  }
  return lines;
}

std::vector<std::string> describeBlockers(const std::vector<Branch> &blockers) {
  std::vector<std::string> lines;
  if (!blockers.empty())
    lines.emplace_back("Not reached, the largest regions:");
  for (const Branch &branch :
       std::span(blockers).first(std::min(blockers.size(), mostShown))) {
    lines.push_back(fmt::format("  {} behind {}:{}, in {}",
                                counted(branch.guardedLines, "line"),
                                branch.file, branch.line, branch.function));
    lines.push_back("    " + branch.remedy);
  }
  return lines;
}

std::vector<std::string> describeRefusals(const Summary &summary) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(summary.refusals.size(), mostShown);
       ++i) {
    const RefusedCall &refusal = summary.refusals[i];
    lines.push_back(fmt::format("The {} was not carried out in {} of {}; {}",
                                refusal.describe(),
                                counted(refusal.executions, "execution"),
                                refusal.point, refusal.remedy()));
  }
  if (summary.refusals.size() > mostShown)
    lines.push_back(fmt::format("  and {} more; the report lists them",
                                summary.refusals.size() - mostShown));
  return lines;
}

std::string describe(const SavedFinding &finding) {
  const std::string reason = finding.verdict.doubt + finding.acceptance;
  return printable(fmt::format(
             "  {}{}{}{}",
             titleOf(finding, fmt::format("{}:{}", finding.file, finding.line)),
             finding.synthesizedCall.empty() ? "" : " (synthesized)",
             reason.empty() ? "" : ": ", reason)) +
         '\n';
}

/// Two lines for each cause, so that they fit on a screen however many there
/// are.
std::vector<std::string> describeDoubts(const Summary &summary) {
  std::vector<std::string> lines;
  for (const std::vector<SavedFinding> &group : summary.groupDoubts()) {
    const SavedFinding &first = group.front();
    lines.push_back(fmt::format("  {} {}, such as {}: {}", group.size(),
                                first.verdict.rule.empty()
                                    ? "of an earlier release"
                                    : first.verdict.rule,
                                first.id, first.verdict.doubt));
    if (!first.verdict.remedy.empty())
      lines.push_back("    " + first.verdict.remedy);
  }
  return lines;
}

std::string directionsFor(const SavedFinding &finding, const Path &folder,
                          const std::vector<Path> &code) {
  // A stored summary names the image only where there are several.
  return fmt::format(
      "    {}\n", replayCommand(finding.image.empty() ? "IMAGE" : finding.image,
                                code, folder / finding.inputFile));
}

} // namespace

std::string terminalText(const ImageDescription &image) {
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

std::string terminalText(const std::vector<ReplayResult> &results) {
  std::string text;
  for (const ReplayResult &result : results) {
    const std::string subject =
        printable(result.input.empty() ? "The captured call of " + result.point
                                       : result.input);
    if (!result.finding)
      text += fmt::format("{}: no finding; {}\n", subject, result.ending);
    else if (results.size() == 1)
      text += reportText(*result.finding);
    else
      text += fmt::format("{}:\n{}\n", subject, reportText(*result.finding));
  }
  return text;
}

std::string terminalText(const ReportFiles &reports) {
  return printable(fmt::format("Wrote {}, {} and {}, with {}",
                               reports.html.string(), reports.sarif.string(),
                               reports.lcov.string(),
                               counted(reports.findings, "finding"))) +
         '\n';
}

std::string terminalText(const std::vector<ExportedTarget> &targets) {
  std::string text;
  for (const ExportedTarget &target : targets)
    text += printable(fmt::format(
                "{}: {}, with {}{}", target.program.string(), target.function,
                counted(target.seeds, "seed"),
                target.environment.empty()
                    ? ""
                    : " and the value of " + joined(target.environment))) +
            '\n';
  return text;
}

std::string terminalText(const Summary &summary, const Path &folder,
                         const std::vector<Path> &code) {
  std::string text;
  const auto line = [&](const std::string &words) {
    text += printable(words) + '\n';
  };
  line(fmt::format("{} in {:.1f} s", counted(summary.executions, "execution"),
                   summary.seconds));
  if (summary.shard.count > 1)
    line(fmt::format("Shard {} of {}", summary.shard.index,
                     summary.shard.count));
  if (!summary.merged.empty())
    line("Merged from " + counted(summary.merged.size(), "campaign"));
  for (const PointSummary &point : summary.points)
    line(fmt::format("  {} ({}): {} in the corpus", point.label,
                     point.describeInputs(), counted(point.corpus, "input")));
  if (!summary.leftOut.empty())
    line(fmt::format("Left out, for lack of time: {}; run again, or choose "
                     "them with --point",
                     joined(summary.leftOut)));
  if (summary.hasSynthesis)
    line(fmt::format("Drivers: {}{}", summary.describeDrivers(),
                     summary.droppedDrivers.empty() ? ""
                                                    : "; the report says why"));
  if (summary.diff)
    std::ranges::for_each(describeDiff(*summary.diff), line);
  std::ranges::for_each(describeWaypoints(summary, folder), line);
  std::ranges::for_each(describeRefusals(summary), line);
  if (summary.unfinished > 0)
    line(counted(summary.unfinished, "execution") +
         " needed a thread or a function that the snapshot lacks");
  const auto list = [&](const std::vector<SavedFinding> &findings) {
    for (const SavedFinding &finding : findings) {
      text += describe(finding);
      if (!finding.verdict.remedy.empty())
        line("    to settle it, " + finding.verdict.remedy);
      text += directionsFor(finding, folder, code);
    }
  };
  if (!summary.accepted.empty())
    line(fmt::format("{} accepted:", summary.accepted.size()));
  list(summary.accepted);
  if (!summary.passedOver.empty())
    line(summary.describePassedOver());
  if (summary.doubtful.size() > mostShown) {
    line(fmt::format("{} doubtful, by rule; the report lists each:",
                     summary.doubtful.size()));
    std::ranges::for_each(describeDoubts(summary), line);
  } else if (!summary.doubtful.empty()) {
    line(fmt::format("{} doubtful:", summary.doubtful.size()));
    list(summary.doubtful);
  }
  if (summary.unlistedDoubts > 0)
    line(fmt::format(
        "Not saved: {} doubtful, of helpers alone; --synthesize FUNCTION "
        "lists those of one function",
        summary.unlistedDoubts));
  for (const std::string &failure : summary.hostFailures)
    line("Under the capture, " + failure);
  line(fmt::format(
      "Library lines: {} by the captured calls, {} by fuzzing, of {} ({}%)",
      summary.lines.captured, summary.lines.fuzzed, summary.lines.total,
      summary.lines.percentReached()));
  std::ranges::for_each(describeOmissions(summary.notFuzzed), line);
  std::ranges::for_each(describeBlockers(summary.blockers), line);
  line("Report: " + (folder / "report.html").string());
  line(summary.findings.empty()
           ? "No findings"
           : counted(summary.findings.size(), "finding") + ":");
  list(summary.findings);
  return text;
}

std::string terminalText(const Regression &regression) {
  std::string text;
  for (const auto &[heading, findings] :
       {std::pair{"Fixed:\n", &regression.fixed},
        {"Remaining:\n", &regression.remaining},
        {"New:\n", &regression.added}}) {
    text += findings->empty() ? "" : heading;
    for (SavedFinding finding : *findings) {
      // Here they have no heading of their own.
      if (!finding.acceptance.empty())
        finding.acceptance.insert(0, "accepted: ");
      text += describe(finding) +
              (findings == &regression.fixed
                   ? ""
                   : directionsFor(finding, {}, regression.code));
    }
  }
  text += regression.undecided.empty() ? "" : "Undecided:\n";
  for (const auto &[input, reason] : regression.undecided)
    text += printable(fmt::format("  {}: {}", input.string(), reason)) + '\n';
  return text + fmt::format("{} fixed, {} remaining, {} new{}; ran {} of the "
                            "corpus\n",
                            regression.fixed.size(),
                            regression.remaining.size(),
                            regression.added.size(),
                            regression.undecided.empty()
                                ? ""
                                : fmt::format(", {} undecided",
                                              regression.undecided.size()),
                            counted(regression.corpusInputs, "input"));
}

} // namespace invivo
