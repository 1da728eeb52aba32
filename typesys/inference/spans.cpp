#include "typesys/inference/spans.h"

#include <algorithm>
#include <map>

namespace invivo {
namespace {

using Measure = Tie::Measure;
using Sort = Neighbour::Sort;

/// Anything shorter fits by chance.
constexpr std::uint64_t shortestSpan = 3;
constexpr std::uint64_t longestSpan = 4 * megabyte;
constexpr std::uint64_t wordSize = sizeof(Address);

class SpanFinder {
public:
  SpanFinder(const std::vector<Neighbour> &all, std::size_t index,
             const CapturedCall &call)
      : call(call), pointer(all[index]), start(valueOf(pointer)),
        extent(call.extentOf(start)) {
    constexpr std::size_t reach = 3;
    for (std::size_t i = index - std::min(index, reach);
         i < std::min(all.size(), index + reach + 1); ++i)
      if (i != index)
        addNeighbour(all[i]);
  }

  /// A span that is too short fails its trial, so the shortest come first.
  void addSpans(Layout &fields, bool takesText) const {
    std::multimap<std::uint64_t, Tie> limits;
    for (const Neighbour &other : pointers)
      limits.insert({valueOf(other) - start, {Measure::End, "", other.place}});
    for (const Neighbour &other : numbers)
      limits.insert({valueOf(other) * pointer.elementSize,
                     {Measure::Length, "", other.place}});
    std::uint64_t last = 0;
    for (const auto &[size, tie] : limits)
      if (size >= shortestSpan && size != std::exchange(last, size) &&
          fits(size) && !holdsAddress({start, start + size}, call))
        fields.push_back(describe(size, tie));
    const auto text = takesText && pointer.elementSize == 1
                          ? call.readString(start)
                          : std::nullopt;
    if (text && text->size() >= shortestSpan && fits(text->size()) &&
        !holdsAddress({start, start + text->size() + 1}, call))
      fields.push_back({.kind = Field::Kind::String, .place = pointer.place});
  }

  /// Another of the words points to the start of the same object.
  bool isCursor() const { return hasEarlier; }

private:
  Address valueOf(const Neighbour &word) const {
    return call.valueAt(word.place).value_or(0);
  }

  bool fits(std::uint64_t size) const {
    return size <= longestSpan && size % pointer.elementSize == 0 &&
           call.holds(start, size);
  }

  void addNeighbour(Neighbour word) {
    const Address value = valueOf(word);
    if (word.sort != Sort::Number && value >= start &&
        value <= extent.range.end && value - start <= longestSpan) {
      pointers.push_back(word);
    } else if (word.sort != Sort::Number && extent.isObject &&
               extent.range.contains(value)) {
      hasEarlier = true;
    } else if (word.sort != Sort::Pointer && !call.holds(value, 1)) {
      // The other half of an int's word is anything.
      if (word.sort == Sort::Unknown && value > longestSpan)
        word.place.format.bits = 32;
      if (valueOf(word) <= longestSpan)
        numbers.push_back(word);
    }
  }

  /// Whatever else refers to the span moves with it, or else bounds it.
  Field describe(std::uint64_t size, const Tie &limit) const {
    const std::uint64_t unit = pointer.elementSize;
    Field field{.place = pointer.place, .elementSize = unit, .ties = {limit}};
    Domain &domain = field.domain;
    domain.most = std::min<Wide>(limit.place.format.most(), INT32_MAX / unit);
    const auto bound = [&](std::uint64_t offset) {
      if (offset < size)
        domain.least = std::max<Wide>(domain.least, offset / unit);
      else if (call.isWritable(start) && call.holds(start, offset))
        field.leastRoom = std::max(field.leastRoom, offset);
    };
    for (const Neighbour &other : pointers) {
      const std::uint64_t offset = valueOf(other) - start;
      // On the stack, one beyond the span is to another variable.
      if (other.place == limit.place || (offset > size && !extent.isObject))
        continue;
      field.ties.push_back({offset == size ? Measure::End : Measure::Inside, "",
                            other.place, offset});
      if (offset != size)
        bound(offset);
    }
    for (const Neighbour &other : numbers)
      if (const std::uint64_t offset = valueOf(other) * unit; offset != size)
        bound(offset);
      else if (other.place != limit.place)
        field.ties.push_back({Measure::Length, "", other.place});
    if (field.leastRoom != 0)
      domain.most = field.leastRoom / unit;
    // A short std::string has its characters within itself, and deletes any
    // others.
    if (start - call.addressOf(pointer.place).value_or(0) == 2 * wordSize)
      field.storage = Field::Storage::Owned;
    return field;
  }

  const CapturedCall &call;
  const Neighbour &pointer;
  const Address start;
  const Extent extent;
  std::vector<Neighbour> pointers;
  std::vector<Neighbour> numbers;
  bool hasEarlier = false;
};

/// Where the two C++ libraries keep things, in words.
struct StreamLayout {
  /// In basic_ios.
  std::uint64_t buffer;
  /// In basic_streambuf: three pointers for reading, and three for writing.
  std::uint64_t pointers;
  /// In libc++'s basic_stringbuf: the end of what was written. Else 0.
  std::uint64_t highMark;
};
constexpr std::array<StreamLayout, 2> streamLayouts = {
    {{29, 1, 0}, {5, 2, 11}}};

std::optional<Field> readStreamBuffer(const Place &buffer, StreamLayout layout,
                                      const CapturedCall &call) {
  const auto placeOf = [&](std::uint64_t word) {
    return buffer.wordAt(word * wordSize);
  };
  const auto valueOf = [&](std::uint64_t word) -> Address {
    return call.valueAt(placeOf(word)).value_or(0);
  };
  const std::uint64_t first = layout.pointers;
  const Address start = valueOf(first);
  const Address next = valueOf(first + 1);
  // What was written last is not yet in the part for reading.
  const bool isWritten = valueOf(first + 3) == start;
  const std::uint64_t last =
      isWritten && valueOf(first + 4) > valueOf(first + 2) ? first + 4
                                                           : first + 2;
  const Address end = valueOf(last);
  if (start == 0 || next < start || end <= next || end - start > longestSpan ||
      !call.holds(start, end - start))
    return std::nullopt;
  Field field{.place = placeOf(first),
              .ties = {{Measure::End, "", placeOf(last)},
                       {Measure::Inside, "", placeOf(first + 1), next - start}},
              .domain = {next - start, INT32_MAX}};
  if (isWritten) {
    field.ties.push_back({Measure::Inside, "", placeOf(first + 3)});
    for (const std::uint64_t word : {first + 2, first + 4, first + 5})
      if (word != last)
        field.ties.push_back({Measure::End, "", placeOf(word)});
  }
  if (layout.highMark != 0 && valueOf(layout.highMark) - start <= end - start)
    field.ties.push_back({Measure::End, "", placeOf(layout.highMark)});
  // The host may write to it again, into the string's own room.
  field.stop = isWritten ? Field::Stop::IfLonger : Field::Stop::Never;
  return field;
}

} // namespace

bool holdsAddress(AddressRange span, const CapturedCall &call) {
  constexpr std::uint64_t mostRead = 256;
  constexpr Address lowest = 1ULL << 40;
  const Address start = alignUp(span.begin, wordSize);
  // An address ends with zeros, so part of one looks like a string.
  const Address whole = alignUp(span.end, wordSize);
  const Address end =
      call.holds(span.begin, whole - span.begin) ? whole : span.end;
  const std::string bytes =
      call.read({start, std::clamp(end, start, start + mostRead)});
  for (std::size_t at = 0; at + wordSize <= bytes.size(); at += wordSize)
    if (const Address value = Place().load(&bytes[at]);
        value >= lowest && value >> 47 == 0 && call.holds(value, 1))
      return true;
  return false;
}

Layout findSpans(const std::vector<Neighbour> &words, const CapturedCall &call,
                 const Owners &owners, bool takesText) {
  Layout fields;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Address start = call.valueAt(words[i].place).value_or(0);
    if (words[i].sort == Sort::Number || !call.holds(start, 1) ||
        owners.isLibrarys(start))
      continue;
    if (const SpanFinder finder(words, i, call); !finder.isCursor())
      finder.addSpans(fields, takesText);
  }
  return fields;
}

Layout findStreamSpans(const Place &pointer, const CapturedCall &call) {
  constexpr std::uint64_t largestStream = 1024;
  // basic_ios is a virtual base, whose distance the virtual table has.
  const Wide base = call.valueAt(pointer.wordAt(0).wordAt(-3 * wordSize))
                        .value_or(largestStream);
  Layout fields;
  for (const StreamLayout layout : streamLayouts)
    if (auto field = readStreamBuffer(
            base > 0 && base < largestStream
                ? pointer.wordAt(base + layout.buffer * wordSize)
                : pointer,
            layout, call))
      fields.push_back(std::move(*field));
  return fields;
}

} // namespace invivo
