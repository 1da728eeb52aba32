#include "tools/libinvivo/report_text.h"

#include <llvm/ADT/StringExtras.h>

namespace invivo {
namespace {

using llvm::StringRef;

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

} // namespace

std::vector<ReportedStack> stacksIn(const std::string &report) {
  std::vector<ReportedStack> stacks;
  StringRef title;
  for (const StringRef line : llvm::split(report, '\n')) {
    if (line.starts_with("    #0 "))
      stacks.push_back({stacks.empty() ? "" : title.rtrim(':').str()});
    if (line.starts_with("    #") && !stacks.empty())
      stacks.back().frames.push_back(parseFrame(line.split(" in ").second));
    title = line;
  }
  return stacks;
}

worker::Finding readStoredFinding(const Path &folder) {
  worker::Finding finding{
      .id = folder.filename(),
      .report = readFile(folder / "report.txt", 16 * megabyte).value_or("")};
  const auto [kind, rest] = StringRef(finding.report)
                                .rsplit("SUMMARY: invivo: ")
                                .second.rtrim()
                                .split(' ');
  auto [place, function] = rest.rsplit(" in ");
  finding.kind = kind;
  finding.function = function;
  finding.line = takeNumber(place);
  finding.file = place;
  return finding;
}

} // namespace invivo
