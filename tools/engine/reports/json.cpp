// What --json prints.
#include "tools/engine/reports/reports.h"

#include "capture/collector/code/function_names.h"
#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"
#include "typesys/support/json.h"
#include "typesys/support/sha1.h"

#include <cmath>

namespace invivo {
namespace {

constexpr int outputVersion = 1;

Json writingsJson(const ReplayResult &result) {
  Json json = Json::array();
  const auto add = [&](const std::string &path, const std::string &content) {
    json.push_back(
        {{"path", path}, {"bytes", content.size()}, {"sha1", sha1Of(content)}});
  };
  add("/dev/stdout", result.output.value_or(""));
  add("/dev/stderr", result.errors);
  for (const auto &[path, content] : result.files)
    add(path, content);
  return json;
}

Json snapshotJson(const SnapshotDescription &snapshot) {
  const auto argumentJson = [](const ArgumentDescription &argument) {
    Json json = {{"name", argument.name},
                 {"type", argument.type},
                 {"value", argument.value},
                 {"fuzzed", argument.isFuzzed}};
    if (!argument.notModelled.empty())
      json["not_modelled"] = argument.notModelled;
    return json;
  };
  const auto frameJson = [](const StackFrame &frame) {
    return Json{{"function", frame.function},
                {"file", frame.file},
                {"line", frame.line},
                {"module", frame.module}};
  };
  const auto descriptorJson = [](const Descriptor &descriptor) {
    return Json{{"number", descriptor.number},
                {"target", descriptor.target},
                {"offset", descriptor.offset}};
  };
  Json json = {{"function", snapshot.function},
               {"file", snapshot.file},
               {"line", snapshot.line},
               {"arguments", arrayOf(snapshot.arguments, argumentJson)},
               {"constraints", snapshot.constraints},
               {"stack", arrayOf(snapshot.callers, frameJson)},
               {"working_folder", snapshot.workingFolder},
               {"descriptors", arrayOf(snapshot.descriptors, descriptorJson)},
               {"memory_bytes", snapshot.memoryBytes},
               {"heap_bytes", snapshot.heapBytes},
               {"heap_blocks", snapshot.heapBlocks},
               {"saved_files", snapshot.savedFiles}};
  if (!snapshot.obstacle.empty())
    json["not_fuzzed"] = snapshot.obstacle;
  return json;
}

} // namespace

std::string jsonText(const Ranking &ranking) {
  const auto rulesJson = [](const std::vector<Rule> &rules) {
    return arrayOf(rules, [](const Rule &rule) { return rule.text; });
  };
  const auto pointJson = [&](const RankedPoint &point) {
    Json evidence = Json::object();
    for (const auto list : {&Rules::fuzz, &Rules::constraints, &Rules::when})
      for (const Rule &rule : point.rules.*list)
        if (!rule.evidence.empty())
          evidence[rule.text] = rule.evidence;
    return Json{{"function", point.function},
                {"file", point.file},
                {"line", point.line},
                {"score", std::round(point.merits.score() * 10) / 10},
                {"memory_operations", point.merits.memoryOperations},
                {"parser", point.merits.isParser},
                {"origin", point.merits.origin},
                {"fuzz", rulesJson(point.rules.fuzz)},
                {"constraints", rulesJson(point.rules.constraints)},
                {"when", rulesJson(point.rules.when)},
                {"evidence", evidence}};
  };
  return dump({{"version", outputVersion},
               {"points", arrayOf(ranking.points, pointJson)},
               {"omitted", ranking.omitted}});
}

std::string jsonText(const Regression &regression) {
  const auto checkedJson = [](const SavedFinding &finding) {
    Json json = findingKeys(finding);
    json["input"] = finding.inputFile;
    if (!finding.acceptance.empty())
      json["accepted"] = finding.acceptance;
    return json;
  };
  const auto failingJson = [&](const SavedFinding &finding) {
    Json json = checkedJson(finding);
    json["report"] = reportText(finding);
    return json;
  };

  return dump({{"version", outputVersion},
               {"fixed", arrayOf(regression.fixed, checkedJson)},
               {"remaining", arrayOf(regression.remaining, failingJson)},
               {"new", arrayOf(regression.added, failingJson)},
               {"undecided", toJson(regression.undecided)},
               {"corpus_inputs", regression.corpusInputs}});
}

std::string jsonText(const ReportFiles &reports) {
  Json json = {{"version", outputVersion}};
  json.update(toJson(reports));
  return dump(json);
}

std::string jsonText(const std::vector<ExportedTarget> &targets) {

  return dump({{"version", outputVersion}, {"targets", toJson(targets)}});
}

std::string jsonText(const ImageDescription &image) {
  return dump({{"version", outputVersion},
               {"id", image.id},
               {"bytes", image.fileBytes},
               {"made_by", image.info.toolVersion},
               {"command", image.info.command},
               {"cpu_features", image.info.cpu.features},
               {"snapshots", arrayOf(image.snapshots, snapshotJson)},
               {"source_files", image.sourceFiles},
               {"without_bitcode", image.withoutBitcode}});
}

std::string jsonText(const std::vector<ReplayResult> &results) {
  const auto resultJson = [](const ReplayResult &result) {
    Json json = {{"input", result.input}, {"point", result.point}};
    if (result.hostStatus)
      json["host_status"] = *result.hostStatus;
    if (!result.refusedCalls.empty())
      json["refused_system_calls"] = result.refusedNames();
    if (result.output)
      json["written"] = writingsJson(result);
    if (!result.finding) {
      json["ending"] = result.ending;
      return json;
    }
    json[!result.finding->isDoubtful() ? "finding" : "doubtful"] =
        findingKeys(*result.finding);
    if (!result.finding->acceptance.empty())
      json["accepted"] = result.finding->acceptance;
    json["report"] = reportText(*result.finding);
    return json;
  };
  Json json = {{"version", outputVersion},
               {"replays", arrayOf(results, resultJson)}};
  if (const auto status =
          results.size() == 1 ? results.front().hostStatus : std::nullopt)
    json["host_status"] = *status;
  return dump(json);
}

} // namespace invivo
