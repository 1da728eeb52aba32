// SARIF 2.1.0. Doubtful crashes are left out, as a reader would take them for
// bugs.
#include "tools/engine/reports/reports.h"
#include "tools/model/formats/finding_files.h"
#include "typesys/support/json.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

namespace invivo {
namespace {

constexpr const char *rootName = "SRCROOT";

/// Braces would be placeholders, and brackets links.
std::string plainMessage(const std::string &text) {
  std::string message;
  for (const char letter : printable(text)) {
    if (letter == '{' || letter == '}')
      message += letter;
    else if (letter == '[' || letter == ']')
      message += '\\';
    message += letter;
  }
  return message;
}

Json locationOf(const FolderResults &results, const SavedFinding &finding) {
  const auto relative = relativeTo(results.sourceRoot, finding.file);
  Json physical = {
      {"artifactLocation",
       {{"uri", uriOf(relative.value_or(finding.file).native())}}}};
  if (relative)
    physical["artifactLocation"]["uriBaseId"] = rootName;
  if (finding.line > 0)
    physical["region"] = {{"startLine", finding.line}};
  return {{"physicalLocation", physical},
          {"logicalLocations",
           Json::array({{{"fullyQualifiedName", finding.function},
                         {"kind", "function"}}})}};
}

Json resultOf(const FolderResults &results, const SavedFinding &finding) {
  Json suppressions = Json::array();
  if (!finding.acceptance.empty())
    suppressions.push_back({{"kind", "external"},
                            {"status", "accepted"},
                            {"justification", finding.acceptance}});
  return {{"ruleId", finding.kind},
          {"level", "error"},
          {"message",
           {{"text",
             plainMessage(fmt::format(
                 "{}, from a {} call of {}. Its input is {}.", titleOf(finding),
                 finding.synthesizedCall.empty() ? "changed" : "synthesized",
                 finding.point, finding.inputFile))}}},
          {"locations", Json::array({locationOf(results, finding)})},
          {"partialFingerprints", {{"invivoId/v1", finding.id}}},
          {"suppressions", suppressions},
          {"properties",
           {{"point", finding.point},
            {"proof", finding.proof()},
            {"input", finding.inputFile},
            {"report", reportText(finding)}}}};
}

} // namespace

std::string sarifText(const FolderResults &results) {
  Json entries = Json::array();
  std::set<std::string> kinds;
  for (const auto *list :
       {&results.summary.findings, &results.summary.accepted})
    for (const SavedFinding &finding : *list) {
      entries.push_back(resultOf(results, finding));
      kinds.insert(finding.kind);
    }
  const auto ruleOf = [](const std::string &kind) {
    return Json{{"id", kind},
                {"shortDescription", {{"text", plainMessage(kind)}}}};
  };
  const Json run = {
      {"tool",
       {{"driver",
         {{"name", "invivo"},
          {"version", toolVersion},
          {"rules", arrayOf(kinds, ruleOf)}}}}},
      {"originalUriBaseIds",
       {{rootName, {{"uri", uriOf((results.sourceRoot / "").native())}}}}},
      {"results", entries}};
  return dump(
      {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/"
                   "os/schemas/sarif-schema-2.1.0.json"},
       {"version", "2.1.0"},
       {"runs", Json::array({run})}});
}

} // namespace invivo
