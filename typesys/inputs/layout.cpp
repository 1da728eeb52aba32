#include "typesys/inputs/layout.h"

#include "typesys/support/text.h"
#include "typesys/types/captured_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace invivo {
namespace {

/// The quantity that the bytes ask for.
Wide quantityOf(const Field &field, std::string_view bytes) {
  if (!field.hasContent())
    return field.format().numberOf(decodeNumber(field, bytes));
  if (field.kind == Field::Kind::String)
    bytes = bytes.substr(0, findTerminator(bytes, field.elementSize));
  return bytes.size() / field.elementSize;
}

/// The field's domain, given the quantities of the fields before it.
Domain narrowed(const Field &field, const std::vector<FieldValue> &values) {
  Domain domain = field.domain;
  for (const Relation &relation : field.relations) {
    const Wide bound = values[relation.other].quantity + relation.slack;
    if (relation.kind == Relation::Kind::AtMost)
      domain.most = std::min(domain.most, bound);
    else if (relation.kind == Relation::Kind::AtLeast)
      domain.least = std::max(domain.least, bound);
    else
      domain.excluded.push_back(bound);
  }
  return domain;
}

/// Returns false where earlier fields have left one with nothing that it may
/// be, which only `!=`, choices and flags can cause.
bool clampQuantities(const Layout &layout, std::vector<FieldValue> &values) {
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    FieldValue &value = values[i];
    const std::uint64_t mask = field.domain.changingBits;
    if (~mask != 0)
      value.quantity = field.format().numberOf(
          (value.quantity & mask) | (value.capturedQuantity & ~mask));
    const auto clamped = field.relations.empty()
                             ? field.domain.clamp(value.quantity)
                             : narrowed(field, values).clamp(value.quantity);
    if (!clamped || (~mask != 0 && *clamped != value.quantity))
      return false;
    value.quantity = *clamped;
  }
  return true;
}

} // namespace

bool Domain::allows(Wide value) const {
  return least <= value && value <= most &&
         std::ranges::count(excluded, value) == 0 &&
         (choices.empty() || std::ranges::count(choices, value) > 0);
}

std::optional<Wide> Domain::clamp(Wide wanted) const {
  if (allows(wanted))
    return wanted;
  for (std::size_t i = 0; i < choices.size(); ++i)
    if (const Wide choice =
            choices[(static_cast<std::uint64_t>(wanted) + i) % choices.size()];
        allows(choice))
      return choice;
  const Wide nearest = std::max(least, std::min(wanted, most));
  for (std::size_t step = 0; step <= excluded.size(); ++step)
    for (const Wide value : {nearest - step, nearest + step})
      if (allows(value))
        return value;
  return std::nullopt;
}

void FieldValue::copyTo(const Field &field, char *target) const {
  std::fill(target + bytes.copy(target, size(field)), target + size(field),
            filler);
  for (const ElementRule &rule : field.elementRules) {
    const Place &place = rule.place;
    char *at = target + place.offsets.front();
    if (const Wide given = place.load(at); !rule.domain.allows(given))
      place.store(at, place.format.rawOf(rule.domain.clamp(given).value_or(0)));
  }
}

std::string FieldValue::toString(const Field &field) const {
  if (!field.hasContent())
    return formatNumber(field.format(), quantity) + '\n';
  std::string result(size(field), '\0');
  copyTo(field, result.data());
  return result;
}

void decodeInput(const Layout &layout, std::string_view input,
                 const std::vector<std::string> &captured,
                 std::vector<FieldValue> &values) {
  values.resize(layout.size());
  for (std::size_t i = 0; i < layout.size(); ++i)
    values[i].bytes = captured[i];
  splitInput(layout.size(), input, captured,
             [&](std::size_t i, auto bytes) { values[i].bytes = bytes; });
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    FieldValue &value = values[i];
    if (field.kind == Field::Kind::CommandLine) {
      // Another snapshot's input may have more files after it.
      value.bytes = value.bytes.substr(0, value.bytes.find(fieldSeparator));
      value.isChanged = value.bytes != captured[i];
    }
    value.quantity = quantityOf(field, value.bytes);
    value.capturedQuantity = field.hasContent()
                                 ? captured[i].size() / field.elementSize
                                 : quantityOf(field, captured[i]);
    if (field.hasContent())
      value.bytes = value.bytes.substr(0, value.size(field));
  }
  // The captured quantities are known to go together.
  if (!clampQuantities(layout, values)) {
    for (FieldValue &value : values)
      value.quantity = value.capturedQuantity;
    clampQuantities(layout, values);
  }
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    FieldValue &value = values[i];
    if (field.hasContent()) {
      value.bytes = value.bytes.substr(0, value.size(field));
      continue;
    }
    // Minus zero has the quantity of zero, and has to come through.
    const std::uint64_t given = decodeNumber(field, value.bytes);
    value.raw = field.format().isFloat &&
                        field.format().numberOf(given) == value.quantity
                    ? given
                    : field.format().rawOf(value.quantity);
  }
}

std::string encodeInput(const std::vector<std::string> &fields) {
  return joined(fields, fieldSeparator);
}

std::string encodeInput(const Layout &layout, std::vector<std::string> fields,
                        const std::vector<std::string> &captured) {
  while (fields.size() > 1 && layout[fields.size() - 1].isObserved &&
         fields.back() == captured[fields.size() - 1])
    fields.pop_back();
  return encodeInput(fields);
}

std::string encodeNumber(const Field &field, std::uint64_t raw) {
  return {reinterpret_cast<const char *>(&raw), field.format().bytes()};
}

std::uint64_t decodeNumber(const Field &field, std::string_view bytes) {
  std::uint64_t raw = 0;
  bytes.copy(reinterpret_cast<char *>(&raw), field.format().bytes());
  return raw;
}

std::vector<std::uint64_t> piecesOf(const Layout &layout,
                                    const std::vector<FieldValue> &values) {
  constexpr std::uint64_t mostPieces = 32;
  if (layout.empty() || layout.back().kind != Field::Kind::Pieces ||
      values.back().quantity == 0 || values.front().quantity == 0)
    return {};
  const auto size = static_cast<std::uint64_t>(values.back().quantity);
  return std::vector(std::min((values.front().size(layout.front()) - 1) / size,
                              mostPieces - 1),
                     size);
}

bool sameEncoding(const Layout &first, const Layout &second) {
  const bool areSingle = first.size() == 1 && second.size() == 1;
  return std::ranges::equal(
      first, second, [&](const Field &one, const Field &other) {
        return one.hasContent() == other.hasContent() &&
               (one.name == other.name || (areSingle && one.hasContent()));
      });
}

std::string reencodeInput(std::string_view input, const Layout &from,
                          const Layout &to,
                          const std::vector<std::string> &captured) {
  if (sameEncoding(from, to))
    return std::string(input);
  std::vector<std::string> fields = captured;
  splitInput(from.size(), input, {}, [&](std::size_t i, auto bytes) {
    const auto target = std::ranges::find(to, from[i].name, &Field::name);
    if (target == to.end())
      return;
    // A buffer that has become an output keeps its size.
    if (target->hasContent() == from[i].hasContent())
      fields[target - to.begin()] = bytes;
    else if (target->kind == Field::Kind::Output)
      fields[target - to.begin()] =
          encodeNumber(*target, bytes.size() / target->elementSize);
  });
  return encodeInput(fields);
}

std::string formatNumber(NumberFormat format, Wide number) {
  if (!format.isFloat)
    return fmt::format("{}", number);
  const double real = format.toReal(number);
  return format.bits == 32 ? fmt::format("{}", static_cast<float>(real))
                           : fmt::format("{}", real);
}

} // namespace invivo
