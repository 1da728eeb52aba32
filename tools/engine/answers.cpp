// From the model's values to those that a client gets.
#include "tools/engine/operations.h"
#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"

namespace invivo::engine {

namespace {

/// Adds the text and the JSON that the command prints for `value`.
template <class T> Json printed(const T &value, const Json &members) {
  Json answer = {{"text", terminalText(value)}, {"json", jsonText(value)}};
  answer.update(members);
  return answer;
}

Json answersOf(const std::vector<SavedFinding> &findings,
               const Path &folder = {}) {
  return arrayOf(findings, [&](const SavedFinding &finding) {
    return answerOf(finding, folder);
  });
}

Json linesOf(const Lines &lines, const std::string &file) {
  return lines.contains(file) ? toJson(lines.at(file)) : Json::array();
}

} // namespace

Json answerOf(const SavedFinding &finding, const Path &folder) {
  const auto stackOf = [&](const CallStack &stack) {
    std::vector<StackFrame> frames = stack.frames;
    for (StackFrame &frame : frames)
      if (frame.function.empty())
        frame.function = "??";
    return Json{{"title", titleOf(stack, finding)}, {"frames", toJson(frames)}};
  };
  Json answer = toJson(finding);
  answer.update(
      {{"input", folder / finding.inputFile},
       {"report", reportText(finding)},
       {"stacks", finding.crash ? arrayOf(finding.crash->stacks, stackOf)
                                : Json::array()}});
  return answer;
}

Json answerOf(const CaptureResult &result, const Path &image) {
  const auto pointOf = [](const CapturedPoint &point) {
    return Json{{"function", point.function},
                {"snapshots", point.snapshots},
                {"seeds", point.seeds}};
  };
  return {{"image", image},
          {"image_bytes", result.imageSize},
          {"host_status", result.hostStatus},
          {"points", arrayOf(result.points, pointOf)}};
}

Json answerOf(const ImageDescription &image) {
  std::vector<PointDescription> points;
  for (const SnapshotDescription &call : image.snapshots) {
    auto point =
        std::ranges::find_if(points, [&](const PointDescription &known) {
          return known.linkageName == call.linkageName &&
                 known.file == call.file;
        });
    if (point == points.end())
      point = points.insert(
          point, {call.function, call.linkageName, call.file, call.line});
    point->snapshots.push_back(call);
  }
  return printed(image, {{"id", image.id},
                         {"command", image.info.command},
                         {"points", toJson(points)},
                         {"source_files", image.sourceFiles},
                         {"binaries", image.binaries}});
}

Json answerOf(const Ranking &ranking) {
  const auto frameOf = [](const RankedPoint &point) {
    return toJson(StackFrame{
        .function = point.function, .file = point.file, .line = point.line});
  };
  return printed(ranking, {{"functions", arrayOf(ranking.points, frameOf)}});
}

Json answerOf(const std::vector<ReplayResult> &results) {
  const auto replayOf = [](const ReplayResult &result) {
    return Json{
        {"input", result.input},
        {"point", result.point},
        {"finding", result.finding ? answerOf(*result.finding) : Json()},
        {"ending", result.ending},
        {"host_status", toJson(result.hostStatus)},
        {"output", toJson(result.output)},
        {"errors", result.errors},
        {"refused_calls", toJson(result.refusedNames())}};
  };
  return printed(results, {{"replays", arrayOf(results, replayOf)}});
}

Json answerOf(const Regression &regression) {
  return printed(regression, {{"fixed", answersOf(regression.fixed)},
                              {"remaining", answersOf(regression.remaining)},
                              {"added", answersOf(regression.added)},
                              {"undecided", toJson(regression.undecided)}});
}

Json answerOf(const ReportFiles &reports) {
  return printed(reports, toJson(reports));
}

Json answerOf(const std::vector<ExportedTarget> &targets) {
  return printed(targets, {{"targets", toJson(targets)}});
}

Json answerOf(const FolderResults &results, const Paths &code) {
  const Summary &summary = results.summary;
  const auto pointOf = [](const PointSummary &point) {
    return Json{{"function", point.function},
                {"executions", point.executions},
                {"corpus_inputs", point.corpus},
                {"new_lines", point.newLines}};
  };
  const auto coverageOf = [&](const Lines::value_type &entry) {
    return Json{{"file", entry.first},
                {"lines", toJson(entry.second)},
                {"captured", linesOf(results.stored.captured, entry.first)},
                {"reached", linesOf(results.reached, entry.first)}};
  };
  return {{"text", terminalText(summary, results.folder, code)},
          {"json", summaryText(summary)},
          {"executions", summary.executions},
          {"seconds", summary.seconds},
          {"points", arrayOf(summary.points, pointOf)},
          {"findings", answersOf(summary.findings, results.folder)},
          {"accepted", answersOf(summary.accepted, results.folder)},
          {"doubtful", answersOf(summary.doubtful, results.folder)},
          {"coverage", arrayOf(results.stored.total, coverageOf)}};
}

} // namespace invivo::engine
