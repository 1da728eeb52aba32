#include "tools/model/formats/finding_files.h"
#include "typesys/support/json.h"
#include "typesys/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace invivo {

namespace {

using llvm::StringRef;

constexpr int findingVersion = 1;
constexpr const char *valuesName = "finding.json";
constexpr const char *reportName = "report.txt";

/// JSON holds only UTF-8, and names need not be that.
void escapeStrings(Json &json) {
  if (json.is_string())
    json = printable(json.get<std::string>());
  else if (json.is_structured())
    std::for_each(json.begin(), json.end(), escapeStrings);
}

/// Takes ":12" off the end; 0 if there is no such thing.
std::uint32_t takeNumber(StringRef &text) {
  const auto [rest, digits] = text.rsplit(':');
  std::uint32_t number = 0;
  if (!digits.getAsInteger(10, number))
    text = rest;
  return number;
}

/// The reverse of describeFrame. Both the function and the file can have spaces
/// in them, but the file is nearly always absolute.
StackFrame parseFrame(StringRef text) {
  const std::uint32_t last = takeNumber(text);
  const std::uint32_t first = takeNumber(text);
  if (last == 0 && first == 0)
    return {.function = text.split(" (/").first.str()};
  const std::size_t gap =
      text.contains(" /") ? text.find(" /") : text.rfind(' ');
  return {.function = text.substr(0, gap).str(),
          .file = text.substr(gap + 1).str(),
          .line = first != 0 ? first : last,
          .column = first != 0 ? last : 0};
}

/// Recovers what it can from a report.txt that finding.json does not account
/// for. It is the only place where a report is read back.
SavedFinding migrateReport(StringRef report) {
  SavedFinding finding;
  const std::size_t summary =
      std::min(report.rfind("SUMMARY: invivo: "), report.size());
  const auto [kind, rest] = report.substr(summary)
                                .split('\n')
                                .first.rtrim()
                                .split("invivo: ")
                                .second.split(' ');
  auto [place, function] = rest.rsplit(" in ");
  finding.kind = kind;
  finding.function = function;
  finding.line = takeNumber(place);
  finding.file = place;

  const std::size_t directions = std::min(report.rfind("Its ID is "), summary);
  StringRef end = report.substr(directions);
  if (directions < summary) {
    const auto [command, after] = end.split('\n').second.split('\n');
    finding.replayCommand = command.trim();
    end = after.ltrim("\r\n");
  }
  const StringRef body = report.take_front(directions);

  using Event = CallStack::Event;
  Crash &crash = finding.crash.emplace();
  crash.storedReport = {body.str(), end.str()};
  StringRef title;
  for (const StringRef line : llvm::split(body, '\n')) {
    if (line.starts_with("    #0 "))
      crash.stacks.push_back(
          {crash.stacks.empty()              ? Event::Fault
           : title.starts_with("freed")      ? Event::Freed
           : title.starts_with("allocated")  ? Event::Allocated
           : title.starts_with("previously") ? Event::AllocatedAndFreed
                                             : Event::FailedAllocation,
           title.ends_with("before the capture, by:")});
    if (title.consume_front("Allocation "))
      title.consumeInteger(10, finding.failingAllocation);
    if (line.starts_with("    #") && !crash.stacks.empty())
      crash.stacks.back().frames.push_back(
          parseFrame(line.split(" in ").second));
    title = line;
  }
  return finding;
}

std::optional<SavedFinding> readValues(const Path &path) try {
  const Json json = parseJson(readFile(path, 16 * megabyte).value_or(""));
  if (json.at("version") != findingVersion)
    return std::nullopt;
  auto finding = fromJson<SavedFinding>(json);
  require(!finding.kind.empty(), "kind");
  require(!finding.crash || finding.crash->operands.size() == 2, "operands");
  return finding;
} catch (const std::exception &) {
  // The caller falls back on report.txt, which has the same facts.
  return std::nullopt;
}

} // namespace

std::map<Path, std::string> filesOf(const SavedFinding &finding) {
  std::map<Path, std::string> files = {{reportName, reportText(finding)}};
  if (finding.crash && finding.crash->storedReport)
    return files;
  Json json = {{"version", findingVersion}};
  json.update(toJson(finding));
  // These depend on the configuration and on where the folder is.
  json.erase("acceptance");
  json.erase("input");
  escapeStrings(json);
  files[valuesName] = dump(json);
  return files;
}

SavedFinding readStoredFinding(const Path &folder) {
  const std::string report =
      readFile(folder / reportName, 16 * megabyte).value_or("");
  SavedFinding finding =
      readValues(folder / valuesName).value_or(SavedFinding());
  // A user may have added a note to the report, or taken a secret out.
  if (!report.empty() &&
      (finding.kind.empty() || report != reportText(finding))) {
    SavedFinding read = migrateReport(report);
    if (finding.kind.empty()) {
      finding = std::move(read);
    } else {
      finding.crash = std::move(read.crash);
      finding.replayCommand = std::move(read.replayCommand);
    }
  }
  finding.id = folder.filename();
  return finding;
}

} // namespace invivo
