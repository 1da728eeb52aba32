// A finding as a change to a call that really happened.
#include "tools/worker/report.h"
#include "typesys/difference.h"
#include "typesys/minimiser.h"
#include "typesys/support/text.h"

namespace invivo::worker {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t mostBytes = 64;
constexpr std::size_t mostHunks = 12;

/// As in C, but bytes are never taken for the characters that they might spell.
std::string literal(std::string_view bytes, std::size_t limit) {
  std::string text = "\"";
  for (const unsigned char byte : bytes.substr(0, limit))
    text += byte == '\n'                  ? "\\n"
            : byte == '"' || byte == '\\' ? fmt::format("\\{:c}", byte)
            : byte >= ' ' && byte <= '~'  ? fmt::format("{:c}", byte)
            : byte == '\t'                ? "\\t"
            : byte == '\r'                ? "\\r"
                                          : fmt::format("\\x{:02x}", byte);
  return text + (bytes.size() > limit ? "\"..." : "\"");
}

std::string subjectOf(const Field &field) {
  if (field.kind == Field::Kind::Output)
    return fmt::format("len({})", field.name);
  if (field.kind == Field::Kind::StandardInput)
    return "standard input";
  return field.isExternal() ? "the content of " + field.name : field.name;
}

std::string numberOf(const Field &field, std::string_view bytes) {
  return formatNumber(field.format(),
                      field.format().numberOf(decodeNumber(field, bytes)));
}

/// The arguments that give its length.
Texts lengthsOf(const Field &field) {
  Texts names;
  for (const Tie &tie : field.ties)
    if (tie.measure == Tie::Measure::Length && !tie.name.empty())
      names.push_back(tie.name);
  return names;
}

std::string lengthOf(const Field &field, std::string_view bytes) {
  return field.hasContent() ? std::to_string(bytes.size() / field.elementSize)
                            : numberOf(field, bytes);
}

void describeValue(const Field &field, std::string_view bytes, Texts &lines) {
  lines.push_back(fmt::format(
      "    {} = {}", subjectOf(field),
      field.hasContent() ? fmt::format("{} ({})", literal(bytes, mostBytes),
                                       counted(bytes.size(), "byte"))
                         : numberOf(field, bytes)));
  for (const std::string &name : lengthsOf(field))
    lines.push_back(fmt::format("    {} = {}", name, lengthOf(field, bytes)));
}

std::string describeHunk(const Hunk &hunk, std::string_view captured) {
  constexpr std::size_t shown = mostBytes / 2;
  const auto stretch = [](std::string_view bytes) {
    return bytes.size() > shown ? fmt::format("{} ({})", literal(bytes, shown),
                                              counted(bytes.size(), "byte"))
                                : literal(bytes, shown);
  };
  const std::string removed = stretch(captured.substr(hunk.at, hunk.removed));
  if (hunk.removed == 0)
    return stretch(hunk.inserted) + " is inserted";
  return hunk.inserted.empty() ? removed + " is removed"
                               : removed + " becomes " + stretch(hunk.inserted);
}

void describeChange(const Field &field, std::string_view captured,
                    std::string_view bytes, Texts &lines) {
  const std::string subject = subjectOf(field);
  const auto addNumber = [&](const std::string &name) {
    if (lengthOf(field, captured) != lengthOf(field, bytes))
      lines.push_back(fmt::format("    {}: {} becomes {}", name,
                                  lengthOf(field, captured),
                                  lengthOf(field, bytes)));
  };
  if (field.hasContent()) {
    const std::vector<Hunk> hunks = findHunks(captured, bytes);
    for (const Hunk &hunk :
         std::span(hunks).first(std::min(hunks.size(), mostHunks)))
      lines.push_back(fmt::format("    {}, at byte {}: {}", subject, hunk.at,
                                  describeHunk(hunk, captured)));
    if (hunks.size() > mostHunks)
      lines.push_back(
          fmt::format("    {}: and {}", subject,
                      counted(hunks.size() - mostHunks, "more change")));
  } else {
    addNumber(subject);
  }
  std::ranges::for_each(lengthsOf(field), addNumber);
}

} // namespace

Texts describeCall(const Request &request, const Context &context) {
  if (!context.input)
    return {"It happens in the captured call, unchanged.", ""};
  const Layout &layout = request.plan.layout;
  Texts lines = {fmt::format("Fuzzed arguments of {}:", request.plan.function)};
  Texts fields = fieldsOf(layout, *context.input, request.captured);
  for (std::size_t i = 0; i < layout.size(); ++i)
    describeValue(layout[i], fields[i], lines);
  lines.insert(
      lines.end(),
      {"", context.nearest
               ? "Smallest difference from the captured call that has it too:"
               : "Difference from the captured call:"});
  const std::size_t before = lines.size();
  fields = fieldsOf(layout, context.nearest.value_or(*context.input),
                    request.captured);
  for (std::size_t i = 0; i < layout.size(); ++i)
    describeChange(layout[i], request.captured[i], fields[i], lines);
  if (lines.size() == before)
    lines.emplace_back("    none");
  lines.emplace_back();
  return lines;
}

} // namespace invivo::worker
