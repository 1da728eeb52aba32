#include "tools/model/formats/campaign_files.h"

#include <cmath>

namespace invivo {

namespace {

constexpr int summaryVersion = 1;

void mapShard(JsonObject &json, Shard &shard) {
  if (json.has("shards", shard.count > 1)) {
    json.optional("shard", shard.index);
    json.required("shards", shard.count);
  }
}

void mapFinding(JsonObject &json, SavedFinding &finding, bool isDoubtful) {
  json.required("id", finding.id);
  json.required("kind", finding.kind);
  json.required("point", finding.point);
  json.required("function", finding.function);
  json.required("file", finding.file);
  json.required("line", finding.line);
  json.sparse("reason",
              isDoubtful ? finding.verdict.doubt : finding.acceptance);
  bool isSynthesized = !finding.synthesizedCall.empty();
  json.sparse("synthesized", isSynthesized);
  finding.synthesizedCall = isSynthesized ? finding.point : "";
  json.sparse("failing_allocation", finding.failingAllocation);
  json.sparse("rule", finding.verdict.rule);
  json.sparse("remedy", finding.verdict.remedy);
  mapProof(json, finding);
}

void mapFindings(JsonObject &json, const std::string &key,
                 std::vector<SavedFinding> &findings, bool namesImage) {
  const bool isDoubtful = key == "doubtful";
  json.list(key, findings, [&](JsonObject entry, SavedFinding &finding) {
    mapFinding(entry, finding, isDoubtful);
    // Made from the ID, so that no stored path can lead out of the folder.
    finding.inputFile = (isDoubtful ? "doubtful" : "findings") /
                        Path(finding.id).filename() / "input";
    entry.derived("input", finding.inputFile);
    if (entry.has("image", namesImage))
      entry.required("image", finding.image);
    entry.required("confirmed", finding.isConfirmed);
  });
}

} // namespace

INVIVO_JSON(Omission, v.function, v.reason, v.remedy, v.lines)
INVIVO_JSON(KeptDriver, v.function, v.invents, v.fates)
INVIVO_JSON(DroppedDriver, v.function, v.reason)
INVIVO_JSON(DiffSummary, v.changedLines, v.unreached, v.absentFiles)

void mapJson(JsonObject &json, RefusedCall &call) {
  json.required("call", call.name);
  json.members("path, point", call.path, call.point);
  json.required("after_return", call.isAfterCall);
  json.derived("remedy", call.remedy());
  json.required("executions", call.executions);
}

void mapJson(JsonObject &json, DomainSummary &best) {
  json.required("max", best.value);
  json.members("captured, unit", best.captured, best.unit);
  if (json.has("input", !best.input.empty()))
    json.members("input, point, function, file, line", best.input, best.point,
                 best.function, best.file, best.line);
}

void mapJson(JsonObject &json, CampaignTotals &totals) {
  json.members("executions, seconds, points, refused_system_calls, "
               "unfinished_executions",
               totals.executions, totals.seconds, totals.points,
               totals.refusedCalls, totals.unfinished);
  json.sparse("passed_over", totals.passedOver);
  mapShard(json, totals.shard);
}

void mapJson(JsonObject &json, PointSummary &point) {
  json.required("function", point.function);
  point.label = point.function;
  json.members(
      "executions, corpus, corpus_folder, fuzz, constraints, new_lines",
      point.executions, point.corpus, point.corpusFolder, point.fuzzed,
      point.constraints, point.newLines);
  if (json.has("until", true))
    json.choice("until", point.until.goesOn, {"return", "exit"});
  json.sparse("max_steps", point.until.steps);
  if (json.has("synthesized", point.isSynthesized))
    json.members("synthesized, invents", point.isSynthesized, point.invents);
}

void mapJson(JsonObject &json, Summary &summary) {
  json.derived("version", summaryVersion);
  json.required("executions", summary.executions);
  summary.seconds = std::round(summary.seconds * 1000) / 1000;
  json.required("seconds", summary.seconds);
  json.optional("seed", summary.seed);
  json.nested("coverage", [&](JsonObject lines) {
    lines.members("lines_total, lines_captured, lines_fuzzed",
                  summary.lines.total, summary.lines.captured,
                  summary.lines.fuzzed);
  });
  json.required("points", summary.points);
  json.members("left_out, not_fuzzed, blockers, host_failures", summary.leftOut,
               summary.notFuzzed, summary.blockers, summary.hostFailures);
  mapFindings(json, "findings", summary.findings, summary.hasSeveralImages);
  if (json.has("accepted", true))
    mapFindings(json, "accepted", summary.accepted, summary.hasSeveralImages);
  mapFindings(json, "doubtful", summary.doubtful, summary.hasSeveralImages);
  json.members(
      "refused_system_calls, refusals, unfinished_executions, waypoints, notes",
      summary.refusedCalls, summary.refusals, summary.unfinished,
      summary.waypoints, summary.notes);
  json.optional("passed_over", summary.passedOver);
  json.sparse("campaign", summary.campaign);
  mapShard(json, summary.shard);
  json.sparse("merged", summary.merged);
  summary.hasSynthesis = json.has("drivers", summary.hasSynthesis);
  if (summary.hasSynthesis)
    json.nested("drivers", [&](JsonObject drivers) {
      drivers.derived("tried", summary.keptDrivers.size() +
                                   summary.droppedDrivers.size());
      drivers.members("kept, dropped, unlisted_doubtful", summary.keptDrivers,
                      summary.droppedDrivers, summary.unlistedDoubts);
    });
  json.sparse("diff", summary.diff);
}

Json findingKeys(const SavedFinding &finding) {
  Json json = Json::object();
  JsonObject writer(json);
  SavedFinding copy = finding;
  mapFinding(writer, copy, true);
  return json;
}

std::string summaryText(const Summary &summary) {
  return dump(toJson(summary));
}

Result<Summary> readSummary(const Path &folder) {
  const Path path = folder / "summary.json";
  if (!isPresent(path))
    return fail("'{}' holds no summary.json; give the folder that a campaign "
                "was given with -o",
                folder.string());
  const std::string text = INVIVO_TRY(readFile(path, largestSummary));
  try {
    const Json json = Json::parse(text);
    if (const int version = json.at("version"); version > summaryVersion)
      return fail("'{}' has version {}, from a newer invivo; upgrade invivo",
                  path.string(), version);
    return fromJson<Summary>(json);
  } catch (const std::exception &problem) {
    return fail("'{}' is damaged ({}); run the campaign again with the same "
                "-o, which writes it anew from the folder's findings",
                path.string(), problem.what());
  }
}

bool hasNewerSummary(const Path &folder) {
  const Json json = Json::parse(
      readFile(folder / "summary.json", largestSummary).value_or(""), nullptr,
      false);
  return json.is_object() && json.contains("version") &&
         json["version"].is_number() && json["version"] > summaryVersion;
}

} // namespace invivo
