#include "typesys/constraints/quantities.h"

#include "typesys/inputs/captured_fields.h"
#include "typesys/support/text.h"

#include <algorithm>

namespace invivo {

using Measure = Term::Measure;

Quantities::Node Quantities::addNode(Wide least, Wide most,
                                     std::optional<Wide> value) {
  known.push_back({value});
  return network.addNode(least, most);
}

Quantities::Node Quantities::addSubject(const Field &field) {
  const bool isNumber = field.kind == Field::Kind::Number;
  const Node node = addNode(field.domain.least, field.domain.most,
                            isNumber             ? call.valueAt(field.place)
                            : field.isExternal() ? std::nullopt
                                                 : capturedLength(field, call));
  const Scaled size{node, field.elementSize, terminatorSize(field)};
  byName[isNumber ? field.name : "len(" + field.name + ")"] = {node};
  if (!isNumber)
    byName["size(" + field.name + ")"] = size;
  for (const Tie &tie : field.ties) {
    if (tie.measure > Tie::Measure::Size || tie.name.empty())
      continue;
    const Scaled own = tie.measure == Tie::Measure::Size ? size : Scaled{node};
    require(own, Comparison::AtMost, {.offset = tie.place.format.most()});
    // Two blocks can share one length.
    if (const auto [entry, isNew] = byName.try_emplace(tie.name, own); !isNew)
      require(own, Comparison::Equal, entry->second);
  }
  return node;
}

Quantities::Scaled Quantities::find(const Quantity &quantity) {
  if (quantity.isConstant())
    return {.offset = quantity.constant};
  if (const auto found = byName.find(quantity.name()); found != byName.end())
    return found->second;
  Quantity plain = quantity;
  Scaled scaled;
  if (std::exchange(plain.isCaptured, false)) {
    scaled = find(plain);
    const Node original = scaled.node;
    scaled.node = addNode(plain.format().least(), plain.format().most(), {});
    known[scaled.node].original = original;
  } else if (quantity.measure == Measure::Size) {
    plain.measure = Measure::Length;
    scaled = {find(plain).node, elementSizeOf(*quantity.operand.type)};
  } else if (quantity.measure == Measure::Length) {
    scaled.node =
        addNode(0, Domain::unbounded, evidentLength(quantity.operand, call));
  } else {
    scaled.node = addNode(quantity.format().least(), quantity.format().most(),
                          call.valueAt(quantity.operand.place));
    otherValues.emplace_back(scaled.node, quantity.operand);
  }
  return byName[quantity.name()] = scaled;
}

/// The scales are equal, unless `right` is a constant.
bool Quantities::require(Scaled left, Comparison comparison, Scaled right) {
  using enum Comparison;
  const Wide difference = right.offset - left.offset;
  const Wide rest = (difference % left.scale + left.scale) % left.scale;
  if (rest != 0 && (comparison == Equal || comparison == NotEqual))
    return comparison == NotEqual;
  if (rest != 0)
    comparison = comparison == Less || comparison == AtMost ? AtMost : Greater;
  return network.require(left.node, comparison, right.node,
                         (difference - rest) / left.scale);
}

Result<> Quantities::addBound(const Bound &bound) {
  const Scaled left = find(bound.left);
  const Scaled right = find(bound.right);
  if (!bound.right.isConstant() && left.scale != right.scale)
    return fail("{}: one side counts bytes and the other elements; compare "
                "lengths with lengths",
                bound.source.describe());
  if (!require(left, bound.comparison, right))
    return fail("{} contradicts the constraints before it, or the range of its "
                "type; change or drop one",
                bound.source.describe());
  return {};
}

std::optional<Wide> Quantities::capturedValue(Node node) const {
  node = known[node].original.value_or(node);
  if (known[node].value)
    return known[node].value;
  for (Node other = 0; other < known.size(); ++other) {
    const Wide difference = network.mostDifference(node, other);
    if (const auto &value = known[known[other].original.value_or(other)].value;
        value && difference == -network.mostDifference(other, node))
      return *value + difference;
  }
  return std::nullopt;
}

std::string Quantities::describeBreach(const Bound &bound) {
  std::vector<Wide> values;
  std::vector<std::string> facts;
  for (const Quantity *side : {&bound.left, &bound.right}) {
    const Scaled scaled = find(*side);
    const auto value = capturedValue(scaled.node);
    if (!value)
      return fmt::format("{} cannot be told", side->name());
    values.push_back(*value * scaled.scale + scaled.offset);
    if (!side->isConstant())
      facts.push_back(fmt::format("{} is {}", side->name(),
                                  formatNumber(side->format(), values.back())));
  }
  return compare(values[0], bound.comparison, values[1])
             ? ""
             : joined(facts, " and ");
}

bool Quantities::fixAllBut(const std::vector<Node> &free) {
  std::vector<std::pair<Node, Wide>> fixed;
  for (Node node = 1; node < known.size(); ++node)
    if (const auto value = capturedValue(node);
        value && std::ranges::count(free, node) == 0)
      fixed.emplace_back(node, *value);
  return std::ranges::all_of(fixed, [&](const auto &entry) {
    return network.require(entry.first, Comparison::Equal, Network::zero,
                           entry.second);
  });
}

void Quantities::narrow(Node node, Domain &domain) const {
  domain.least = network.least(node);
  domain.most = network.most(node);
  for (const auto &[left, right, offset] : network.inequalities) {
    const Node other = left == node ? right : left;
    const Wide value = network.least(other) + (left == node ? offset : -offset);
    if ((left == node || right == node) &&
        network.least(other) == network.most(other) && domain.allows(value))
      domain.excluded.push_back(value);
  }
}

void Quantities::relate(Node node, Node other, std::size_t otherIndex,
                        std::vector<Relation> &relations) const {
  const auto add = [&](Relation::Kind kind, Wide slack) {
    relations.push_back({kind, otherIndex, static_cast<std::int64_t>(slack)});
  };
  // Otherwise the two ranges imply it.
  if (const Wide most = network.mostDifference(node, other);
      most < network.most(node) - network.least(other))
    add(Relation::Kind::AtMost, most);
  if (const Wide least = -network.mostDifference(other, node);
      least > network.least(node) - network.most(other))
    add(Relation::Kind::AtLeast, least);
  for (const auto &[left, right, offset] : network.inequalities)
    if (std::minmax(left, right) == std::minmax(node, other))
      add(Relation::Kind::Differs, left == node ? offset : -offset);
}

} // namespace invivo
