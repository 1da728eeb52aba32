// A ranking as a configuration file.
#include "tools/engine/reports/reports.h"
#include "typesys/support/text.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace invivo {
namespace {

std::string literal(const std::string &text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::none);
  return stream.str();
}

std::string comment(const std::string &text) {
  return "# " + printable(text) + '\n';
}

std::string listOf(const char *key, const std::vector<Rule> &rules) {
  std::string text;
  if (std::ranges::all_of(
          rules, [](const Rule &rule) { return rule.evidence.empty(); })) {
    for (const Rule &rule : rules)
      text += (text.empty() ? "" : ", ") + literal(rule.text);
    return text.empty() ? "" : fmt::format("{} = [{}]\n", key, text);
  }
  for (const Rule &rule : rules) {
    if (!rule.evidence.empty())
      text += "  " + comment((rule.isGuess ? "A guess: " : "Evidence: ") +
                             rule.evidence + ".");
    text += "  " + literal(rule.text) + ",\n";
  }
  return fmt::format("{} = [\n{}]\n", key, text);
}

} // namespace

std::string terminalText(const Ranking &ranking) {
  std::string text = comment(
      ranking.isOfCalls
          ? "The points of an image, best first. Use this file with --config."
          : "Candidate points, best first, from the code alone. Use this file "
            "with --config.");
  if (ranking.omitted > 0)
    text += comment(fmt::format("{} more rank lower.", ranking.omitted));
  for (const RankedPoint &point : ranking.points) {
    text += '\n' +
            comment(fmt::format("Score {:.1f}, at {}:{}", point.merits.score(),
                                point.file, point.line));
    for (const std::string &sentence : point.merits.describe())
      text += comment(sentence);
    text += "[[point]]\nfunction = " + literal(point.function) + '\n' +
            listOf("fuzz", point.rules.fuzz) +
            listOf("constraints", point.rules.constraints) +
            listOf("when", point.rules.when);
  }
  return text;
}

} // namespace invivo
