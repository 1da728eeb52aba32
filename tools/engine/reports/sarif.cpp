// SARIF 2.1.0. Doubtful crashes are left out, as a reader would take them for
// bugs. Accepted findings have a file of their own, as GitHub ignores
// suppressions.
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

Json locationOf(const FolderResults &results, const std::string &file,
                std::uint32_t line, const std::string &function) {
  const auto relative = relativeTo(results.sourceRoot, file);
  Json physical = {
      {"artifactLocation", {{"uri", uriOf(relative.value_or(file).native())}}}};
  if (relative)
    physical["artifactLocation"]["uriBaseId"] = rootName;
  if (line > 0)
    physical["region"] = {{"startLine", line}};
  return {{"physicalLocation", physical},
          {"logicalLocations", Json::array({{{"fullyQualifiedName", function},
                                             {"kind", "function"}}})}};
}

/// One for each stack, from its outermost frame that has a line.
Json codeFlowsOf(const FolderResults &results, const SavedFinding &finding) {
  Json flows = Json::array();
  if (!finding.crash)
    return flows;
  for (const CallStack &stack : finding.crash->stacks) {
    const std::string title = stack.event == CallStack::Event::Fault
                                  ? finding.kind
                                  : titleOf(stack, finding);
    Json steps = Json::array();
    for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend();
         ++frame) {
      if (frame->file.empty() || frame->line == 0)
        continue;
      Json location =
          locationOf(results, frame->file, frame->line, frame->function);
      location["message"] = {{"text", plainMessage("in " + frame->function)}};
      steps.push_back({{"location", location}, {"nestingLevel", steps.size()}});
    }
    if (!steps.empty())
      flows.push_back({{"message", {{"text", plainMessage(title)}}},
                       {"threadFlows", Json::array({{{"locations", steps}}})}});
  }
  return flows;
}

Json resultOf(const FolderResults &results, const SavedFinding &finding) {
  Json suppressions = Json::array();
  if (!finding.acceptance.empty())
    suppressions.push_back({{"kind", "external"},
                            {"status", "accepted"},
                            {"justification", finding.acceptance}});
  return {
      {"ruleId", finding.kind},
      {"level", "error"},
      {"message",
       {{"text",
         plainMessage(fmt::format(
             "{}, from a {} call of {}. Its input is {}.", titleOf(finding),
             finding.synthesizedCall.empty() ? "changed" : "synthesized",
             finding.point, finding.inputFile))}}},
      {"locations", Json::array({locationOf(results, finding.file, finding.line,
                                            finding.function)})},
      {"codeFlows", codeFlowsOf(results, finding)},
      {"partialFingerprints", {{"invivoId/v1", finding.id}}},
      {"suppressions", suppressions},
      {"properties",
       {{"point", finding.point},
        {"proof", finding.proof()},
        {"input", finding.inputFile},
        {"report", reportText(finding)}}}};
}

} // namespace

std::string sarifText(const FolderResults &results,
                      std::span<const SavedFinding> findings) {
  Json entries = Json::array();
  std::set<std::string> kinds;
  for (const SavedFinding &finding : findings) {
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
