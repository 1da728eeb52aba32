#include "typesys/inputs/minimiser.h"

#include "typesys/inputs/command_line.h"
#include "typesys/inputs/dialogue.h"
#include "typesys/inputs/difference.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace invivo {
namespace {

/// Up to this many parts, every stretch of them is tried.
constexpr std::size_t fewParts = 32;

/// Works on one field, while the others stay as they are.
class FieldMinimiser {
public:
  FieldMinimiser(const Minimiser &whole, std::vector<std::string> &fields,
                 std::size_t index)
      : whole(whole), fields(fields), index(index),
        captured(whole.captured[index]) {}

  bool restore() { return fields[index] == captured || adopt(captured); }

  /// Takes out the words of a command line that the captured one lacks.
  void dropAddedWords() {
    const std::vector<std::string> given = splitWords(captured);
    std::vector<std::string> words = splitWords(fields[index]);
    dropStretches(words.size(), [&](std::size_t at, std::size_t count) {
      std::vector<std::string> rest = words;
      const auto first = rest.begin() + static_cast<std::ptrdiff_t>(at);
      const auto last = first + static_cast<std::ptrdiff_t>(count);
      if (std::all_of(first, last, [&](const std::string &word) {
            return std::ranges::count(given, word) >=
                   std::ranges::count(words, word);
          }))
        return false;
      rest.erase(first, last);
      if (!adopt(joinWords(rest)))
        return false;
      words = std::move(rest);
      return true;
    });
  }

  void dropSteps() {
    const std::string bytes = fields[index];
    Dialogue steps = decodeDialogue(bytes);
    dropStretches(steps.size(), [&](std::size_t at, std::size_t count) {
      Dialogue rest = steps;
      const auto first = rest.begin() + static_cast<std::ptrdiff_t>(at);
      rest.erase(first, first + static_cast<std::ptrdiff_t>(count));
      if (rest.empty() || !adopt(encodeDialogue(rest)))
        return false;
      steps = std::move(rest);
      return true;
    });
  }

  void shorten() {
    if (whole.layout[index].kind == Field::Kind::Dialogue)
      dropSteps();
    const std::size_t unit = whole.layout[index].elementSize;
    dropStretches(fields[index].size() / unit, [&](std::size_t at,
                                                   std::size_t count) {
      return count * unit < fields[index].size() &&
             adopt(std::string(fields[index]).erase(at * unit, count * unit));
    });
  }

  void approachCaptured() {
    const std::string &bytes = fields[index];
    // Most formats do not mind what follows their end.
    if (bytes.size() < captured.size())
      adopt(bytes + captured.substr(bytes.size()));
    else if (bytes.size() > captured.size())
      adopt(bytes.substr(0, captured.size()));
    for (std::size_t before = SIZE_MAX; !whole.isSpent();) {
      std::vector<Hunk> hunks = findHunks(captured, bytes);
      if (weightOf(hunks) >= std::exchange(before, weightOf(hunks)))
        return;
      dropHunks(hunks);
      hunks = bytewise(hunks);
      dropHunks(hunks);
      for (Hunk &hunk : hunks)
        narrowRemoval(hunks, hunk);
      // An insertion shifts all that follows, which overwriting does not.
      for (Hunk &hunk : hunks)
        if (hunk.removed == 0)
          overwriteInstead(hunks, hunk);
    }
  }

private:
  bool adopt(std::string bytes) {
    std::swap(fields[index], bytes);
    if (!whole.isSpent() && whole.recurs(encodeInput(fields)))
      return true;
    std::swap(fields[index], bytes);
    return false;
  }

  /// Offers ever shorter stretches of `size` parts, from the last to the first.
  template <class Drop> void dropStretches(std::size_t size, Drop drop) {
    for (std::size_t length = std::bit_floor(size); length > 0;
         length = size <= fewParts ? length - 1 : length / 2) {
      length = std::min(length, size);
      const std::size_t step = size <= fewParts ? 1 : length;
      for (std::size_t end = size; length > 0 && end >= length;) {
        if (whole.isSpent())
          return;
        const bool isDropped = drop(end - length, length);
        size -= isDropped ? length : 0;
        end -= isDropped ? length : step;
      }
      if (size == 0)
        return;
    }
  }

  void dropHunks(std::vector<Hunk> &hunks) {
    dropStretches(hunks.size(), [&](std::size_t at, std::size_t count) {
      std::vector<Hunk> rest = hunks;
      const auto first = rest.begin() + static_cast<std::ptrdiff_t>(at);
      rest.erase(first, first + static_cast<std::ptrdiff_t>(count));
      if (!adopt(applyHunks(captured, rest)))
        return false;
      hunks = std::move(rest);
      return true;
    });
  }

  /// A hunk for each byte that is replaced or inserted.
  static std::vector<Hunk> bytewise(const std::vector<Hunk> &hunks) {
    std::vector<Hunk> parts;
    for (const Hunk &hunk : hunks) {
      const std::size_t size = hunk.inserted.size();
      for (std::size_t i = 0; i < size; ++i)
        parts.push_back({hunk.at + std::min(i, hunk.removed),
                         i < hunk.removed ? 1U : 0U,
                         {hunk.inserted[i]}});
      if (hunk.removed > size)
        parts.push_back({hunk.at + size, hunk.removed - size});
    }
    return parts;
  }

  bool replace(const std::vector<Hunk> &hunks, Hunk &hunk, Hunk other) {
    std::swap(hunk, other);
    if (adopt(applyHunks(captured, hunks)))
      return true;
    hunk = std::move(other);
    return false;
  }

  void narrowRemoval(const std::vector<Hunk> &hunks, Hunk &hunk) {
    for (std::size_t step = hunk.removed / 2; step > 0; step /= 2)
      while (step < hunk.removed &&
             (replace(hunks, hunk, {hunk.at + step, hunk.removed - step}) ||
              replace(hunks, hunk, {hunk.at, hunk.removed - step}))) {
      }
  }

  void overwriteInstead(const std::vector<Hunk> &hunks, Hunk &hunk) {
    const std::size_t next =
        &hunk == &hunks.back() ? captured.size() : (&hunk + 1)->at;
    if (hunk.at < next)
      replace(hunks, hunk, {hunk.at, 1, hunk.inserted});
  }

  const Minimiser &whole;
  std::vector<std::string> &fields;
  std::size_t index;
  const std::string &captured;
};

template <class Improve>
std::string improveFields(const Minimiser &whole, const std::string &input,
                          Improve improve) {
  std::vector<std::string> fields =
      fieldsOf(whole.layout, input, whole.captured);
  if (!whole.recurs(encodeInput(fields)))
    return input;
  // A change to one field can free another.
  constexpr int mostRounds = 4;
  for (int round = 0; round < mostRounds; ++round) {
    const std::vector<std::string> before = fields;
    // Numbers come last, and may decide how the content is read.
    for (std::size_t i = fields.size(); i-- > 0;) {
      FieldMinimiser field(whole, fields, i);
      const Field &own = whole.layout[i];
      // A further file that need not change is best left as it was.
      if ((!own.hasContent() || (own.isObserved && i > 0)) && field.restore())
        continue;
      if (own.kind == Field::Kind::CommandLine)
        field.dropAddedWords();
      else if (own.hasContent())
        improve(field);
    }
    if (fields == before)
      break;
  }
  return encodeInput(whole.layout, fields, whole.captured);
}

} // namespace

std::vector<std::string> fieldsOf(const Layout &layout, std::string_view input,
                                  const std::vector<std::string> &captured) {
  std::vector<FieldValue> values;
  decodeInput(layout, input, captured, values);
  std::vector<std::string> fields;
  fields.reserve(layout.size());
  for (std::size_t i = 0; i < layout.size(); ++i)
    fields.push_back(layout[i].hasContent()
                         ? values[i].toString(layout[i])
                         : encodeNumber(layout[i], values[i].raw));
  return fields;
}

std::string Minimiser::smallest(const std::string &input) const {
  return improveFields(*this, input,
                       [](FieldMinimiser &field) { field.shorten(); });
}

std::string Minimiser::nearest(const std::string &input) const {
  return improveFields(*this, input, [](FieldMinimiser &field) {
    if (!field.restore())
      field.approachCaptured();
  });
}

std::size_t Minimiser::distance(const std::string &input) const {
  const std::vector<std::string> fields = fieldsOf(layout, input, captured);
  std::size_t weight = 0;
  for (std::size_t i = 0; i < fields.size(); ++i)
    weight += weightOf(findHunks(captured[i], fields[i]));
  return weight;
}

} // namespace invivo
