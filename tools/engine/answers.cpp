#include "tools/engine/answers.h"

#include "capture/collector/function_names.h"
#include "tools/engine/texts.h"
#include "tools/libinvivo/refusals.h"
#include "tools/libinvivo/report_text.h"

namespace invivo::engine {
namespace {

std::vector<api::Frame> framesOf(const std::vector<StackFrame> &stack) {
  std::vector<api::Frame> frames;
  frames.reserve(stack.size());
  for (const StackFrame &frame : stack)
    frames.push_back(
        {demangled(frame.function), frame.file, frame.line, frame.column});
  return frames;
}

std::vector<api::Finding> findingsOf(const std::vector<SavedFinding> &saved,
                                     const Path &folder = {}) {
  std::vector<api::Finding> findings;
  findings.reserve(saved.size());
  for (const SavedFinding &finding : saved)
    findings.push_back(present(finding, folder));
  return findings;
}

std::vector<std::uint32_t> linesOf(const Lines &lines,
                                   const std::string &file) {
  const auto found = lines.find(file);
  if (found == lines.end())
    return {};
  return {found->second.begin(), found->second.end()};
}

} // namespace

api::Finding present(const SavedFinding &finding, const Path &folder) {
  api::Finding result{.id = finding.id,
                      .kind = finding.kind,
                      .point = finding.point,
                      .function = finding.function,
                      .file = finding.file,
                      .line = finding.line,
                      .input = folder / finding.inputFile,
                      .report = finding.report,
                      .doubt = finding.doubt,
                      .acceptance = finding.acceptance};
  for (const auto &[title, frames] : stacksIn(finding.report))
    result.stacks.push_back({title, framesOf(frames)});
  return result;
}

api::Capture present(const CaptureResult &result, const Path &image) {
  api::Capture capture{image, result.imageSize, result.hostStatus};
  for (const CapturedPoint &point : result.points)
    capture.points.push_back({point.function, point.snapshots, point.seeds});
  return capture;
}

api::Image present(const ImageDescription &image) {
  api::Image result{{describe(image), toJson(image)},
                    image.id,
                    image.info.command,
                    {},
                    image.sourceFiles,
                    image.binaries};
  for (const SnapshotDescription &call : image.snapshots) {
    auto point = std::ranges::find_if(result.points, [&](const auto &known) {
      return known.linkageName == call.linkageName && known.file == call.file;
    });
    if (point == result.points.end())
      point = result.points.insert(
          point, {call.function, call.linkageName, call.file, call.line});
    api::Snapshot snapshot{
        {}, call.constraints, call.obstacle, framesOf(call.callers)};
    for (const ArgumentDescription &argument : call.arguments)
      snapshot.arguments.push_back({argument.name, argument.type,
                                    argument.value, argument.isFuzzed,
                                    argument.content});
    point->snapshots.push_back(std::move(snapshot));
  }
  return result;
}

api::Ranking present(const Ranking &ranking) {
  api::Ranking result{{toToml(ranking), toJson(ranking)}};
  for (const RankedPoint &point : ranking.points)
    result.functions.push_back({point.function, point.file, point.line});
  return result;
}

api::Replays present(const std::vector<ReplayResult> &results) {
  api::Replays replays{{describe(results), toJson(results)}};
  for (const ReplayResult &result : results) {
    api::Replay replay{.input = result.input,
                       .point = result.point,
                       .ending = result.ending,
                       .hostStatus = result.hostStatus,
                       .errors = result.errors,
                       .refusedCalls = namesOf(result.refusedCalls)};
    if (result.finding)
      replay.finding =
          present(SavedFinding{*result.finding, result.point, "", result.input,
                               true, std::nullopt, result.acceptance});
    if (result.hasWritings)
      replay.output = result.output;
    replays.replays.push_back(std::move(replay));
  }
  return replays;
}

api::Reports present(const Reports &reports) {
  return {{describe(reports), toJson(reports)},
          reports.html,
          reports.sarif,
          reports.lcov,
          reports.findings};
}

api::Export present(const std::vector<ExportedTarget> &targets) {
  api::Export result{{describe(targets), toJson(targets)}};
  for (const ExportedTarget &target : targets)
    result.targets.push_back(
        {target.function, target.program, target.seeds, target.environment});
  return result;
}

api::Results present(const reports::Results &results, const Path &folder,
                     const std::vector<Path> &code) {
  const Summary &summary = results.summary;
  api::Results answer{{describe(summary, folder, code), toJson(summary)},
                      summary.executions,
                      summary.seconds,
                      {},
                      findingsOf(summary.findings, folder),
                      findingsOf(summary.accepted, folder),
                      findingsOf(summary.doubtful, folder)};
  for (const PointSummary &point : summary.points)
    answer.points.push_back(
        {point.function, point.executions, point.corpus, point.newLines});
  for (const auto &[file, lines] : results.stored.total)
    answer.coverage.push_back({file,
                               {lines.begin(), lines.end()},
                               linesOf(results.stored.captured, file),
                               linesOf(results.reached, file)});
  return answer;
}

api::Check present(const Regression &regression,
                   const std::vector<Path> &code) {
  api::Check check{{describe(regression, code), toJson(regression)},
                   findingsOf(regression.fixed),
                   findingsOf(regression.remaining),
                   findingsOf(regression.added)};
  for (const auto &[input, reason] : regression.undecided)
    check.undecided.push_back({input, reason});
  return check;
}

} // namespace invivo::engine
