// A layout as constraints, for summaries.
#include "typesys/inputs/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace invivo {
namespace {

using Texts = std::vector<std::string>;

std::string quantityName(const Field &field) {
  return field.kind == Field::Kind::Number ? field.name
                                           : "len(" + field.name + ")";
}

void describeShape(const Field &field, Texts &texts) {
  // By Field::Kind.
  constexpr std::array forms = {"",       "string", "file", "stream", "stream",
                                "stream", "",       "",     "",       "output",
                                "",       "",       ""};
  const std::string_view form = forms.at(static_cast<std::size_t>(field.kind));
  if (!form.empty())
    texts.push_back(fmt::format(
        "{}({})", form,
        field.kind == Field::Kind::StandardInput ? "0" : field.name));
  // By Tie::Measure. The others follow from the types and the call.
  constexpr std::array measures = {"len", "size", "end"};
  for (const Tie &tie : field.ties)
    if (const auto measure = static_cast<std::size_t>(tie.measure);
        measure < measures.size() && !tie.name.empty())
      texts.push_back(fmt::format("{}({}) == {}", measures.at(measure),
                                  field.name, tie.name));
}

/// Bounds that are no tighter than `least` and `most` are not worth a line.
void describeDomain(const std::string &name, const Domain &domain,
                    NumberFormat format, Wide least, Wide most, Texts &texts) {
  const auto add = [&](const char *comparison, Wide value) {
    texts.push_back(
        fmt::format("{} {} {}", name, comparison, formatNumber(format, value)));
  };
  if (domain.least == domain.most)
    add("==", domain.least);
  if (domain.least != domain.most && domain.least > least)
    add(">=", domain.least);
  if (domain.least != domain.most && domain.most < most)
    add("<=", domain.most);
  for (const Wide value : domain.excluded)
    add("!=", value);
  if (~domain.changingBits != 0)
    texts.push_back(fmt::format("flags({}, {:#x})", name, domain.changingBits));
}

} // namespace

Texts describeConstraints(const Layout &layout) {
  Texts texts;
  for (const Field &field : layout) {
    // No constraint can name it.
    if (field.isObserved)
      continue;
    describeShape(field, texts);
    const NumberFormat format = field.place.format;
    if (field.kind == Field::Kind::Number)
      describeDomain(field.name, field.domain, format, format.least(),
                     format.most(), texts);
    else
      describeDomain(quantityName(field), field.domain, {}, 0,
                     std::numeric_limits<std::int32_t>::max() /
                         (field.elementSize + 1),
                     texts);
    for (const Relation &relation : field.relations) {
      const bool isStrict = relation.slack != 0;
      const Relation mirror{relation.kind == Relation::Kind::AtMost
                                ? Relation::Kind::AtLeast
                                : Relation::Kind::AtMost,
                            relation.other};
      if (!isStrict && relation.kind != Relation::Kind::Differs &&
          std::ranges::count(field.relations, mirror) > 0) {
        if (relation.kind == Relation::Kind::AtMost)
          texts.push_back(fmt::format("{} == {}", quantityName(field),
                                      quantityName(layout[relation.other])));
        continue;
      }
      texts.push_back(fmt::format(
          "{} {} {}", quantityName(field),
          relation.kind == Relation::Kind::Differs  ? "!="
          : relation.kind == Relation::Kind::AtMost ? (isStrict ? "<" : "<=")
                                                    : (isStrict ? ">" : ">="),
          quantityName(layout[relation.other])));
    }
    for (const ElementRule &rule : field.elementRules)
      describeDomain(rule.name, rule.domain, rule.place.format,
                     rule.place.format.least(), rule.place.format.most(),
                     texts);
  }
  return texts;
}

} // namespace invivo
