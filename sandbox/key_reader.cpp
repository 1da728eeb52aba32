#include "sandbox/key_reader.h"

#include "sandbox/memory/heap.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace invivo::sandbox {
namespace {

using waypoints::Reduction;

std::span<Word> valuesOf(const LinkedCode::KeyGroup &group) {
  return {pointerAt<Word>(group.values.begin),
          group.values.size() / sizeof(Word)};
}

/// Without a branch, as nearly all change nothing.
template <Reduction Kind>
bool changesAny(std::span<const Word> values, const Word *aggregates) {
  Word changes = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    changes |= reduceBy(Kind, aggregates[i], values[i]) ^ aggregates[i];
  return changes != 0;
}

constexpr std::array changeTests = {changesAny<Reduction::Maximum>,
                                    changesAny<Reduction::Union>,
                                    changesAny<Reduction::Magnitudes>};

template <class FindSite>
void addToSum(Reading &reading, Word amount, Word greatestPart,
              FindSite findSite) {
  if (reading.values.empty()) {
    reading.values.emplace_back();
    reading.greatestPart = 0;
  }
  KeyValue &sum = reading.values.front();
  sum.value += amount;
  if (greatestPart > reading.greatestPart) {
    reading.greatestPart = greatestPart;
    sum.site = findSite();
  }
}

} // namespace

KeyReader::KeyReader(const LinkedCode &code) : groups(code.keyGroups) {
  for (const LinkedCode::KeyGroup &group : groups) {
    firstKeys.push_back(counts.at(group.domain));
    counts[group.domain] += valuesOf(group).size();
  }
}

std::pair<std::size_t, std::size_t> KeyReader::locate(std::size_t domain,
                                                      std::uint32_t key) const {
  std::size_t index = 0;
  while (groups.at(index).domain != domain ||
         key - firstKeys[index] >= valuesOf(groups[index]).size())
    ++index;
  return {index, key - firstKeys[index]};
}

std::uint32_t KeyReader::keyAt(Address site) const {
  const auto group = std::ranges::partition_point(
      groups, [&](const auto &one) { return one.values.end <= site; });
  return firstKeys.at(group - groups.begin()) +
         (site - group->values.begin) / sizeof(Word);
}

template <class Visit> void KeyReader::takeGroups(Visit visit) {
  std::uint8_t *flags = enteredGroups.data();
  for (std::size_t index = 0;
       void *set = std::memchr(flags + index, 1, groups.size() - index);) {
    index = static_cast<std::uint8_t *>(set) - flags;
    flags[index] = 0;
    visit(index);
    std::ranges::fill(valuesOf(groups[index]), 0);
  }
}

void KeyReader::clear() {
  takeGroups([](std::size_t) {});
  waypointState = {};
  heap.allocatedBytes = 0;
  for (const std::uint32_t index :
       std::span(numberedKeys.used)
           .first(std::exchange(numberedKeys.usedCount, 0))) {
    numberedKeys.keys[index].isUsed = false;
    numberedKeys.keys[index].value = 0;
  }
}

void KeyReader::readGroup(std::size_t index, Reading &reading) const {
  const std::span<const Word> values = valuesOf(groups[index]);
  const std::uint32_t first = firstKeys[index];
  const waypoints::Traits &traits = reading.traits;
  if (traits.sumsKeys) {
    Word sum = 0;
    Word most = 0;
    for (const Word value : values) {
      sum += value;
      most = std::max(most, value);
    }
    if (most > 0)
      addToSum(reading, sum, most, [&] {
        return first + (std::ranges::find(values, most) - values.begin());
      });
    return;
  }
  if (!reading.aggregates.empty() && !traits.reducer &&
      !changeTests.at(static_cast<std::size_t>(traits.reduction))(
          values, &reading.aggregates[first]))
    return;
  for (std::uint32_t i = 0; i < values.size(); ++i)
    if (values[i] != 0)
      reading.values.push_back({first + i, first + i, values[i]});
}

void KeyReader::read(std::span<Reading> readings) {
  for (Reading &reading : readings)
    reading.values.clear();
  takeGroups([&](std::size_t index) {
    readGroup(index, readings[groups[index].domain]);
  });
  for (const std::uint32_t index :
       std::span(numberedKeys.used).first(numberedKeys.usedCount)) {
    const NumberedKeys::Key &key = numberedKeys.keys[index];
    Reading &reading = readings[key.domain];
    if (key.value == 0 && !reading.countsZero)
      continue;
    if (reading.traits.sumsKeys)
      addToSum(reading, key.value, key.value, [&] { return keyAt(key.site); });
    else
      reading.values.push_back(
          {counts[key.domain] + index, keyAt(key.site), key.value});
  }
}

} // namespace invivo::sandbox
