#include "tools/libinvivo/json.h"

#include "capture/collector/function_names.h"
#include "tools/libinvivo/json_text.h"
#include "tools/libinvivo/refusals.h"

#include <cmath>

namespace invivo {
namespace {

constexpr int outputVersion = 1;

Json findingJson(const worker::Finding &finding, const std::string &point) {
  Json json = {{"id", finding.id},     {"kind", finding.kind},
               {"point", point},       {"function", finding.function},
               {"file", finding.file}, {"line", finding.line}};
  if (!finding.doubt.empty())
    json["reason"] = finding.doubt;
  if (!finding.synthesizedCall.empty())
    json["synthesized"] = true;
  if (finding.failingAllocation != 0)
    json["failing_allocation"] = finding.failingAllocation;
  return json;
}

Json omissionJson(const Omission &omission) {
  return {{"function", omission.function},
          {"reason", omission.reason},
          {"remedy", omission.remedy},
          {"lines", omission.lines}};
}

Json refusalJson(const PointsRefusal &refusal) {
  return {{"call", refusal.name},         {"path", refusal.path},
          {"point", refusal.point},       {"after_return", refusal.isAfterCall},
          {"remedy", remedyFor(refusal)}, {"executions", refusal.executions}};
}

Json writingsJson(const ReplayResult &result) {
  Json json = Json::array();
  const auto add = [&](const std::string &path, const std::string &content) {
    json.push_back({{"path", path},
                    {"bytes", content.size()},
                    {"sha1", worker::sha1Of(content)}});
  };
  add("/dev/stdout", result.output);
  add("/dev/stderr", result.errors);
  for (const auto &[path, content] : result.files)
    add(path, content);
  return json;
}

Json waypointsJson(const Summary &summary) {
  Json json = Json::object();
  for (const auto &[name, best] : summary.waypoints) {
    json[name] = {
        {"max", best.value}, {"captured", best.captured}, {"unit", best.unit}};
    if (!best.input.empty())
      json[name].update({{"input", best.input},
                         {"point", best.point},
                         {"function", best.function},
                         {"file", best.file},
                         {"line", best.line}});
  }
  return json;
}

Json driversJson(const Summary &summary) {
  const auto keptJson = [](const KeptDriver &driver) {
    return Json{{"function", driver.function},
                {"invents", driver.invents},
                {"fates", driver.fates}};
  };
  const auto droppedJson = [](const DroppedDriver &driver) {
    return Json{{"function", driver.function}, {"reason", driver.reason}};
  };
  return {{"tried", summary.keptDrivers.size() + summary.droppedDrivers.size()},
          {"kept", arrayOf(summary.keptDrivers, keptJson)},
          {"dropped", arrayOf(summary.droppedDrivers, droppedJson)},
          {"unlisted_doubtful", summary.unlistedDoubts}};
}

void addShard(Json &json, const Shard &shard) {
  if (shard.count > 1)
    json.update({{"shard", shard.index}, {"shards", shard.count}});
}

Json effortJson(const Effort &effort) {
  Json json = {{"executions", effort.executions},
               {"seconds", effort.seconds},
               {"points", effort.points},
               {"refused_system_calls", effort.refusedCalls},
               {"unfinished_executions", effort.unfinished}};
  addShard(json, effort.shard);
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
    return Json{{"function", demangled(frame.function)},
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

std::string toJson(const Ranking &ranking) {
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

std::string toJson(const Summary &summary) {
  const auto savedFindingJson = [&](const SavedFinding &finding) {
    Json json = findingJson(finding, finding.point);
    json["input"] = finding.inputFile;
    if (summary.hasSeveralImages)
      json["image"] = finding.image;
    json["confirmed"] = finding.isConfirmed;
    if (!finding.acceptance.empty())
      json["reason"] = finding.acceptance;
    return json;
  };
  const auto pointJson = [](const PointSummary &point) {
    Json json = {
        {"function", point.function}, {"executions", point.executions},
        {"corpus", point.corpus},     {"corpus_folder", point.corpusFolder},
        {"fuzz", point.fuzzed},       {"constraints", point.constraints},
        {"new_lines", point.newLines}};
    addUntil(json, point.until);
    if (point.isSynthesized)
      json.update({{"synthesized", true}, {"invents", point.invents}});
    return json;
  };
  Json json = {{"version", outputVersion},
               {"executions", summary.executions},
               {"seconds", std::round(summary.seconds * 1000) / 1000},
               {"seed", summary.seed},
               {"coverage",
                {{"lines_total", summary.lines.total},
                 {"lines_captured", summary.lines.captured},
                 {"lines_fuzzed", summary.lines.fuzzed}}},
               {"points", arrayOf(summary.points, pointJson)},
               {"left_out", summary.leftOut},
               {"not_fuzzed", arrayOf(summary.notFuzzed, omissionJson)},
               {"host_failures", summary.hostFailures},
               {"findings", arrayOf(summary.findings, savedFindingJson)},
               {"accepted", arrayOf(summary.accepted, savedFindingJson)},
               {"doubtful", arrayOf(summary.doubtful, savedFindingJson)},
               {"refused_system_calls", summary.refusedCalls},
               {"refusals", arrayOf(summary.refusals, refusalJson)},
               {"unfinished_executions", summary.unfinished},
               {"waypoints", waypointsJson(summary)},
               {"notes", summary.notes}};
  if (!summary.campaign.empty())
    json["campaign"] = summary.campaign;
  addShard(json, summary.shard);
  for (const auto &[id, effort] : summary.merged)
    json["merged"][id] = effortJson(effort);
  if (summary.hasSynthesis)
    json["drivers"] = driversJson(summary);
  if (const auto &diff = summary.diff)
    json["diff"] = {{"changed_lines", diff->changedLines},
                    {"unreached", diff->unreached},
                    {"absent_files", diff->absentFiles}};
  return dump(json);
}

std::string toJson(const Regression &regression) {
  const auto checkedJson = [](const SavedFinding &finding) {
    Json json = findingJson(finding, finding.point);
    json["input"] = finding.inputFile;
    if (!finding.acceptance.empty())
      json["accepted"] = finding.acceptance;
    return json;
  };
  const auto failingJson = [&](const SavedFinding &finding) {
    Json json = checkedJson(finding);
    json["report"] = finding.report;
    return json;
  };
  const auto undecidedJson = [](const Regression::Undecided &one) {
    return Json{{"input", one.input}, {"reason", one.reason}};
  };
  return dump({{"version", outputVersion},
               {"fixed", arrayOf(regression.fixed, checkedJson)},
               {"remaining", arrayOf(regression.remaining, failingJson)},
               {"new", arrayOf(regression.added, failingJson)},
               {"undecided", arrayOf(regression.undecided, undecidedJson)},
               {"corpus_inputs", regression.corpusInputs}});
}

std::string toJson(const Reports &reports) {
  return dump({{"version", outputVersion},
               {"findings", reports.findings},
               {"html", reports.html},
               {"sarif", reports.sarif},
               {"lcov", reports.lcov}});
}

std::string toJson(const std::vector<ExportedTarget> &targets) {
  const auto targetJson = [](const ExportedTarget &target) {
    return Json{{"function", target.function},
                {"program", target.program},
                {"seeds", target.seeds},
                {"environment", target.environment}};
  };
  return dump(
      {{"version", outputVersion}, {"targets", arrayOf(targets, targetJson)}});
}

std::string toJson(const ImageDescription &image) {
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

std::string toJson(const std::vector<ReplayResult> &results) {
  const auto resultJson = [](const ReplayResult &result) {
    Json json = {{"input", result.input}, {"point", result.point}};
    if (result.hostStatus)
      json["host_status"] = *result.hostStatus;
    if (!result.refusedCalls.empty())
      json["refused_system_calls"] = namesOf(result.refusedCalls);
    if (result.hasWritings)
      json["written"] = writingsJson(result);
    if (!result.finding) {
      json["ending"] = result.ending;
      return json;
    }
    json[result.finding->doubt.empty() ? "finding" : "doubtful"] =
        findingJson(*result.finding, result.point);
    if (!result.acceptance.empty())
      json["accepted"] = result.acceptance;
    json["report"] = result.finding->report;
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
