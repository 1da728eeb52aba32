#include "tools/commands/lsp/views.h"

#include "typesys/support/text.h"

#include <fmt/format.h>

namespace invivo::lsp {
namespace {

/// A captured function in one document.
struct Definition {
  const Subject &subject;
  const PointDescription &point;
  std::size_t firstLine = 0;
  std::size_t lastLine = 0;

  bool contains(std::size_t line) const {
    return firstLine <= line && line <= lastLine;
  }
  bool canBeFuzzed() const {
    return std::ranges::count(point.snapshots, "",
                              &SnapshotDescription::obstacle) > 0;
  }
};

std::string baseNameOf(const PointDescription &point) {
  const std::size_t scope = point.function.rfind("::");
  return point.function.substr(scope == std::string::npos ? 0 : scope + 2);
}

std::size_t indexOf(std::uint32_t line) { return std::max(line, 1U) - 1; }

struct Document {
  Text text;
  std::vector<Definition> definitions;
};

Document documentOf(const Views &views, const Json &params) {
  const Documents &documents = views.documents;
  const Path path =
      documents.resolve(pathOf(params.at("textDocument").at("uri")));
  Document document{documents.textOf(path)};
  for (const Subject &subject : views.subjects)
    for (const PointDescription &point : subject.points)
      if (documents.resolve(point.file) == path) {
        const std::size_t line = document.text.findDefinition(
            baseNameOf(point), indexOf(point.line));
        document.definitions.push_back(
            {subject, point, line, document.text.endOfBody(line)});
      }
  return document;
}

Json commandFor(const Definition &definition, const Document &document) {
  const auto &[subject, point, firstLine, lastLine] = definition;
  const bool isFuzzing = subject.isFuzzing(point.linkageName);
  std::string title =
      isFuzzing ? "Stop fuzzing"
                : fmt::format("Fuzz {} ({})", point.function,
                              counted(point.snapshots.size(), "captured call"));
  if (std::ranges::count(document.definitions, firstLine,
                         &Definition::firstLine) > 1)
    title += " in " +
             (subject.path.parent_path().filename() / subject.path.filename())
                 .string();
  return {
      {"title", printable(title)},
      {"command", isFuzzing ? stopCommand : fuzzCommand},
      {"arguments", Json::array({subject.path.string(), point.linkageName})}};
}

/// Of one argument, or of all for an empty name.
std::vector<std::string> describeCalls(const PointDescription &point,
                                       std::string_view name) {
  constexpr std::size_t mostCalls = 12;
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(point.snapshots.size(), mostCalls);
       ++i) {
    const SnapshotDescription &call = point.snapshots[i];
    std::string heading =
        fmt::format("// Captured call {} of {}", i + 1, point.function);
    if (!call.callers.empty() && !call.callers.front().function.empty())
      heading += ", from " + call.callers.front().function;
    lines.push_back(heading);
    for (const ArgumentDescription &argument : call.arguments)
      if (name.empty() || argument.name == name)
        lines.push_back(fmt::format(
            "{}{}{} = {};{}{}{}", argument.type,
            argument.type.ends_with('*') ? "" : " ", argument.name,
            argument.value, argument.isFuzzed ? " // fuzzed" : "",
            argument.content.empty() ? "" : "; it reads ", argument.content));
    if (name.empty() && !call.obstacle.empty())
      lines.push_back("// Not fuzzed: " + call.obstacle);
    else if (name.empty() && !call.constraints.empty())
      lines.push_back("// " + joined(call.constraints));
  }
  if (point.snapshots.size() > mostCalls)
    lines.push_back("// and " +
                    counted(point.snapshots.size() - mostCalls, "more call"));
  return lines;
}

class Locator {
public:
  explicit Locator(const Documents &documents) : documents(documents) {}

  Json locate(const StackFrame &frame) {
    if (!texts.contains(frame.file))
      texts[frame.file] = documents.textOf(frame.file);
    return {{"uri", documents.uriOf(frame.file)},
            {"range", texts[frame.file].rangeOf(
                          indexOf(frame.line),
                          frame.column == 0
                              ? std::nullopt
                              : std::optional<std::size_t>(frame.column - 1))}};
  }

  Json relatedTo(const SavedFinding &finding) {
    Json related = Json::array();
    if (!finding.crash)
      return related;
    for (const CallStack &stack : finding.crash->stacks)
      for (std::size_t i = 0; i < stack.frames.size(); ++i)
        if (const StackFrame &frame = stack.frames[i]; !frame.file.empty())
          related.push_back(
              {{"location", locate(frame)},
               {"message",
                printable(fmt::format(
                    "{}{}#{} {}", titleOf(stack, finding),
                    stack.event == CallStack::Event::Fault ? "" : ": ", i,
                    frame.function))}});
    return related;
  }

private:
  const Documents &documents;
  std::map<std::string, Text> texts;
};

/// With its column, where the fault's stack has that.
StackFrame siteOf(const SavedFinding &finding) {
  if (finding.crash && !finding.crash->stacks.empty())
    for (const StackFrame &frame : finding.crash->stacks.front().frames)
      if (frame.file == finding.file && frame.line == finding.line)
        return frame;
  return {0, finding.function, finding.file, finding.line};
}

} // namespace

Json Views::lenses(const Json &params) const {
  const Document document = documentOf(*this, params);
  Json all = Json::array();
  for (const Definition &definition : document.definitions)
    if (definition.canBeFuzzed())
      all.push_back({{"range", document.text.rangeOf(definition.firstLine)},
                     {"command", commandFor(definition, document)}});
  return all;
}

Json Views::actions(const Json &params) const {
  const Document document = documentOf(*this, params);
  Json all = Json::array();
  for (const Definition &definition : document.definitions)
    if (definition.canBeFuzzed() &&
        definition.contains(params.at("range").at("start").at("line")))
      all.push_back(commandFor(definition, document));
  return all;
}

Json Views::hover(const Json &params, bool asMarkdown) const {
  const Document document = documentOf(*this, params);
  const Json &position = params.at("position");
  const std::string_view word = document.text.wordAt(position);
  if (word.empty())
    return nullptr;
  std::vector<std::string> lines;
  const auto add = [&](const PointDescription &point,
                       std::string_view argument) {
    std::ranges::transform(describeCalls(point, argument),
                           std::back_inserter(lines), printable);
  };
  for (const Definition &definition : document.definitions)
    if (definition.contains(position.at("line")) &&
        std::ranges::count(definition.point.snapshots.front().arguments, word,
                           &ArgumentDescription::name) > 0)
      add(definition.point, word);
  if (lines.empty())
    for (const Subject &subject : subjects)
      for (const PointDescription &point : subject.points)
        if (baseNameOf(point) == word)
          add(point, "");
  if (lines.empty())
    return nullptr;
  // No line starts with a user's backticks, so none can end the block.
  const std::string text = joined(lines, "\n");
  return {{"contents",
           {{"kind", asMarkdown ? "markdown" : "plaintext"},
            {"value", asMarkdown ? "```c\n" + text + "\n```" : text}}}};
}

std::map<std::string, Json> Views::diagnostics() const {
  std::map<std::string, Json> byUri;
  Locator locator(documents);
  std::set<std::string> shown;
  for (const Subject &subject : subjects)
    for (const SavedFinding &finding : subject.findings) {
      if (!shown.insert(finding.id).second)
        continue;
      const Json location = locator.locate(siteOf(finding));
      byUri[location["uri"]].push_back(
          {{"range", location["range"]},
           {"severity", Severity::Error},
           {"source", "invivo"},
           {"code", finding.id},
           {"message",
            printable(fmt::format("{}, from fuzzing {}{}; its input is {}",
                                  titleOf(finding), finding.point,
                                  subject.unchecked.contains(finding.id)
                                      ? " (not checked on the current build)"
                                      : "",
                                  Path(finding.inputFile)
                                      .lexically_proximate(documents.root)
                                      .string()))},
           {"relatedInformation", locator.relatedTo(finding)}});
    }
  return byUri;
}

} // namespace invivo::lsp
