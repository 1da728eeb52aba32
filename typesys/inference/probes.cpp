#include "typesys/inference/probes.h"

#include <algorithm>
#include <array>

namespace invivo {
namespace {

std::vector<std::string> changedContents(const Field &field,
                                         const std::string &bytes) {
  const std::size_t step = field.elementSize;
  // Large as a number of any width, and neither a terminator nor negative.
  const std::string odd(step, '\x7f');
  std::vector<std::string> changes;
  if (field.domain.allows(bytes.size() / step + 1))
    changes.push_back(bytes + odd);
  if (bytes.empty())
    return changes;
  const std::string shorter = bytes.substr(0, bytes.size() - step);
  if (field.domain.allows(shorter.size() / step))
    changes.push_back(shorter);
  changes.insert(changes.end(), {shorter + odd, odd + bytes.substr(step),
                                 std::string(bytes.size(), odd.front())});
  return changes;
}

std::vector<Wide> changedQuantities(const Field &field, Wide captured) {
  if (field.kind == Field::Kind::Output)
    return {1, 2, 3, 4, 8, 16, captured / 2, captured - 1, captured + 1};
  std::vector<Wide> values = field.domain.choices;
  if (~field.domain.changingBits != 0) {
    for (unsigned bit = 0; bit < field.place.format.bits; ++bit)
      if (field.domain.changingBits >> bit & 1)
        values.push_back(captured ^ Wide{1} << bit);
  } else if (values.empty()) {
    values = {captured - 1, captured + 1};
  }
  return values;
}

} // namespace

bool countsLargerUnits(
    const std::function<bool(std::uint64_t, std::uint64_t)> &overruns) {
  constexpr std::uint64_t largestUnit = 64;
  constexpr std::array<std::uint64_t, 2> lengths = {6, 10};
  std::uint64_t unit = 1;
  while (unit <= largestUnit && overruns(lengths[0], unit * lengths[0]))
    ++unit;
  return unit > 1 && std::ranges::all_of(lengths, [&](std::uint64_t length) {
           return overruns(length, unit * length - 1) &&
                  !overruns(length, unit * length);
         });
}

std::vector<Wide> farValuesOf(const Field &field) {
  const NumberFormat format = field.format();
  std::vector<Wide> values = {format.least(), format.most()};
  for (const Wide value : {-1, -1000, 1000, 1 << 16, 1 << 24, 1 << 30})
    if (format.least() < value && value < format.most())
      values.push_back(value);
  // For an unsigned one, that is no far value.
  std::erase(values, 0);
  return values;
}

std::vector<std::string> probesFor(const Layout &layout,
                                   const std::vector<std::string> &captured,
                                   std::size_t index) {
  const Field &field = layout[index];
  std::vector<std::string> changes;

  if (field.hasContent()) {
    changes = changedContents(field, captured[index]);

  } else {
    const Wide own =
        field.format().numberOf(decodeNumber(field, captured[index]));
    for (const Wide value : changedQuantities(field, own))
      if (field.domain.allows(value))
        changes.push_back(encodeNumber(field, value));
  }
  std::vector<std::string> fields = captured;
  for (std::string &change : changes) {
    fields[index] = std::move(change);
    change = encodeInput(fields);
  }
  return changes;
}

} // namespace invivo
