#include "tools/libinvivo/summary_file.h"

#include <nlohmann/json.hpp>

namespace invivo {
namespace {

using Json = nlohmann::json;
using Texts = std::vector<std::string>;
using Counts = std::map<std::string, std::uint64_t>;

std::vector<SavedFinding> readFindings(const Json &summary,
                                       const std::string &list) {
  std::vector<SavedFinding> findings;
  if (list == "accepted" && !summary.contains(list))
    return findings;
  for (const Json &entry : summary.at(list)) {
    SavedFinding finding{{entry.at("id"), entry.at("kind"),
                          entry.at("function"), entry.at("file"),
                          entry.at("line")},
                         entry.at("point"),
                         entry.value("image", ""),
                         "",
                         entry.at("confirmed")};
    if (entry.value("synthesized", false))
      finding.synthesizedCall = finding.point;
    finding.failingAllocation = entry.value("failing_allocation", 0U);
    const bool isDoubtful = list == "doubtful";
    (isDoubtful ? finding.doubt : finding.acceptance) =
        entry.value("reason", "");
    finding.inputFile = (isDoubtful ? "doubtful" : "findings") /
                        Path(finding.id).filename() / "input";
    findings.push_back(std::move(finding));
  }
  return findings;
}

Shard shardIn(const Json &json) {
  return {json.value("shard", std::uint64_t{1}),
          json.value("shards", std::uint64_t{1})};
}

Summary fromJson(const Json &json) {
  const Json &lines = json.at("coverage");
  Summary summary{.executions = json.at("executions"),
                  .seconds = json.at("seconds"),
                  .seed = json.value("seed", std::uint64_t{0}),
                  .lines = {lines.at("lines_total"), lines.at("lines_captured"),
                            lines.at("lines_fuzzed")},
                  .leftOut = json.value("left_out", Texts()),
                  .hostFailures = json.value("host_failures", Texts()),
                  .findings = readFindings(json, "findings"),
                  .accepted = readFindings(json, "accepted"),
                  .doubtful = readFindings(json, "doubtful"),
                  .refusedCalls = json.value("refused_system_calls", Counts()),
                  .unfinished =
                      json.value("unfinished_executions", std::uint64_t{0}),
                  .notes = json.value("notes", Texts()),
                  .shard = shardIn(json),
                  .campaign = json.value("campaign", "")};
  for (const Json &entry : json.value("not_fuzzed", Json::array()))
    summary.notFuzzed.push_back({entry.at("function"), entry.at("reason"),
                                 entry.at("remedy"), entry.at("lines")});
  for (const Json &entry : json.value("refusals", Json::array()))
    summary.refusals.push_back({{.name = entry.at("call"),
                                 .path = entry.at("path"),
                                 .isAfterCall = entry.at("after_return"),
                                 .executions = entry.at("executions")},
                                entry.at("point")});
  const Json efforts = json.value("merged", Json::object());
  for (const auto &[id, effort] : efforts.items())
    summary.merged[id] = {effort.at("executions"),
                          effort.at("seconds"),
                          effort.at("points").get<Counts>(),
                          effort.at("refused_system_calls").get<Counts>(),
                          effort.at("unfinished_executions"),
                          shardIn(effort)};
  for (const Json &point : json.at("points"))
    summary.points.push_back(
        {.function = point.at("function"),
         .label = point.at("function"),
         .executions = point.at("executions"),
         .newLines = point.value("new_lines", std::uint64_t{0}),
         .corpus = point.at("corpus"),
         .corpusFolder = point.value("corpus_folder", ""),
         .fuzzed = point.value("fuzz", Texts()),
         .constraints = point.at("constraints").get<Texts>(),
         .until = {point.value("until", "") == "exit",
                   point.value("max_steps", std::uint64_t{0})},
         .isSynthesized = point.value("synthesized", false),
         .invents = point.value("invents", false)});
  if (const auto drivers = json.find("drivers"); drivers != json.end()) {
    summary.hasSynthesis = true;
    summary.unlistedDoubts =
        drivers->value("unlisted_doubtful", std::uint64_t{0});
    for (const Json &driver : drivers->at("kept"))
      summary.keptDrivers.push_back(
          {driver.at("function"), driver.at("invents"),
           driver.value("fates", KeptDriver().fates)});
    for (const Json &driver : drivers->at("dropped"))
      summary.droppedDrivers.push_back(
          {driver.at("function"), driver.at("reason")});
  }
  const Json domains = json.value("waypoints", Json::object());
  for (const auto &[name, best] : domains.items())
    summary.waypoints[name] = {{.value = best.at("max"),
                                .captured = best.at("captured"),
                                .unit = best.at("unit"),
                                .input = best.value("input", ""),
                                .function = best.value("function", ""),
                                .file = best.value("file", ""),
                                .line = best.value("line", 0U)},
                               best.value("point", "")};
  if (const auto diff = json.find("diff"); diff != json.end())
    summary.diff = {diff->at("changed_lines"),
                    diff->at("unreached").get<Lines>(),
                    diff->at("absent_files").get<Texts>()};
  return summary;
}

} // namespace

Result<Summary> readSummary(const Path &folder) {
  const Path path = folder / "summary.json";
  if (std::error_code ignored; !exists(path, ignored))
    return fail("'{}' holds no summary.json; give the folder that a campaign "
                "was given with -o",
                folder.string());
  const std::string text = INVIVO_TRY(readFile(path, largestSummary));
  try {
    const Json json = Json::parse(text);
    if (const int version = json.at("version"); version > 1)
      return fail("'{}' has version {}, from a newer invivo; upgrade invivo",
                  path.string(), version);
    return fromJson(json);
  } catch (const Json::exception &problem) {
    return fail(
        "'{}' is damaged ({}); run the campaign again with the same -o, "
        "which writes it anew from the folder's findings",
        path.string(), problem.what());
  }
}

bool hasNewerSummary(const Path &folder) {
  const Json json = Json::parse(
      readFile(folder / "summary.json", largestSummary).value_or(""), nullptr,
      false);
  return json.is_object() && json.contains("version") &&
         json["version"].is_number() && json["version"] > 1;
}

} // namespace invivo
