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

/// By the bytes that they have in common at their starts and ends.
std::optional<std::size_t> findLikest(const Dialogue &steps,
                                      std::string_view bytes) {
  std::optional<std::size_t> likest;
  std::ptrdiff_t most = -1;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::string_view other = steps[i].bytes;
    const std::ptrdiff_t common =
        (std::ranges::mismatch(bytes, other).in1 - bytes.begin()) +
        (std::mismatch(bytes.rbegin(), bytes.rend(), other.rbegin(),
                       other.rend())
             .first -
         bytes.rbegin());
    if (!other.empty() && common > most)
      std::tie(likest, most) = std::pair(i, common);
  }
  return likest;
}

/// Works on one field or one message, while all else stays as it is.
class FieldMinimiser {
public:
  /// `recurs` tries the input as it is at that moment.
  FieldMinimiser(const Minimiser &whole, std::string &bytes,
                 std::string_view captured, std::function<bool()> recurs)
      : whole(whole), bytes(bytes), captured(captured),
        recurs(std::move(recurs)) {}

  bool restore() { return bytes == captured || adopt(captured); }

  /// Takes out the words of a command line that the captured one lacks.
  void dropAddedWords() {
    const std::vector<std::string> given = splitWords(captured);
    std::vector<std::string> words = splitWords(bytes);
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
    const std::string before = bytes;
    Dialogue steps = decodeDialogue(before);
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

  /// For a dialogue. Gives `improve` each message, with the captured one that
  /// is most like it. Returns the captured steps, with the messages in those
  /// places.
  template <class Improve> std::string improveMessages(Improve improve) {
    const std::string before = bytes;
    Dialogue steps = decodeDialogue(before);
    const Dialogue models = decodeDialogue(captured);
    Dialogue embedded = models;
    std::vector<std::string> messages(steps.size());
    for (std::size_t i = 0; i < steps.size() && !whole.isSpent(); ++i) {
      if (steps[i].bytes.empty())
        continue;
      const auto model = findLikest(models, steps[i].bytes);
      messages[i] = steps[i].bytes;
      FieldMinimiser message(whole, messages[i],
                             model ? models[*model].bytes : "", [&] {
                               steps[i].bytes = messages[i];
                               return adopt(encodeDialogue(steps));
                             });
      improve(message);
      steps[i].bytes = messages[i];
      if (model)
        embedded[*model].bytes = messages[i];
    }
    return encodeDialogue(embedded);
  }

  void shorten(std::size_t unit) {
    dropStretches(bytes.size() / unit, [&](std::size_t at, std::size_t count) {
      return count * unit < bytes.size() &&
             adopt(std::string(bytes).erase(at * unit, count * unit));
    });
  }

  void approachCaptured() {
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

  bool adopt(std::string other) {
    std::swap(bytes, other);
    if (!whole.isSpent() && recurs())
      return true;
    std::swap(bytes, other);
    return false;
  }

private:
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
  std::string &bytes;
  const std::string captured;
  std::function<bool()> recurs;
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
      FieldMinimiser field(whole, fields[i], whole.captured[i],
                           [&] { return whole.recurs(encodeInput(fields)); });
      const Field &own = whole.layout[i];
      // A further file that need not change is best left as it was.
      if ((!own.hasContent() || (own.isObserved && i > 0)) && field.restore())
        continue;
      if (own.kind == Field::Kind::CommandLine)
        field.dropAddedWords();
      else if (own.hasContent())
        improve(field, own);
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
                       [](FieldMinimiser &field, const Field &own) {
                         if (own.kind != Field::Kind::Dialogue)
                           return field.shorten(own.elementSize);
                         field.dropSteps();
                         field.improveMessages([](FieldMinimiser &message) {
                           message.shorten(1);
                         });
                       });
}

std::string Minimiser::nearest(const std::string &input) const {
  const auto approach = [](FieldMinimiser &part) {
    if (!part.restore())
      part.approachCaptured();
  };
  return improveFields(*this, input,
                       [&](FieldMinimiser &field, const Field &own) {
                         if (own.kind != Field::Kind::Dialogue)
                           return approach(field);
                         if (field.restore())
                           return;
                         field.dropSteps();
                         field.adopt(field.improveMessages(approach));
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
