#include "tools/model/verdict.h"

#include <fmt/format.h>

namespace invivo {
namespace {

struct RuleText {
  const char *name;
  Verdict::Source source;
  const char *message;
  const char *remedy;
};

constexpr std::array ruleTexts = {
#define INVIVO_RULE(enumerator, name, source, look, call, sequence, ...)       \
  RuleText{name, Verdict::Source::source, __VA_ARGS__},
#include "tools/model/rules.def"
};

} // namespace

Verdict Verdict::of(Assumption assumption, const std::string &function,
                    std::vector<std::string> details) {
  const RuleText &text = ruleTexts.at(static_cast<std::size_t>(assumption));
  details.resize(2);
  const auto fill = [&](const char *sentence) {
    return fmt::format(fmt::runtime(sentence), function, details[0],
                       details[1]);
  };
  return {text.name, fill(text.message), fill(text.remedy)};
}

bool Verdict::isFrom(Source source) const {
  return std::ranges::any_of(ruleTexts, [&](const RuleText &text) {
    return text.source == source && text.name == rule;
  });
}

} // namespace invivo
