#include "typesys/inference/pairs.h"

#include "typesys/support/text.h"
#include "typesys/support/words.h"

#include <fmt/format.h>

#include <tuple>

namespace invivo {
namespace {

bool isMinusOne(const Candidate &length, const CapturedCall &call) {
  const NumberFormat format = length.place.format;
  return format.bits >= 32 && length.valueIn(call) == format.numberOf(~0ULL);
}

/// What the length reaches just to the end of, or nothing.
const char *exactMatch(const Pair &pair, const CapturedCall &call) {
  const Address start = pair.pointer->valueIn(call);
  const std::uint64_t size = pair.sizeIn(call).value_or(0);
  // Small values agree with anything by chance.
  if (size < 3 || isMinusOne(*pair.limit, call))
    return nullptr;
  if (const Extent extent = call.extentOf(start);
      extent.isObject && start + size == extent.range.end)
    return "object";
  const auto text =
      mayBeData(*pair.pointer) ? call.readString(start) : std::nullopt;
  return text && (size == text->size() || size == text->size() + 1) ? "string"
                                                                    : nullptr;
}

const char *exactMatch(const Pair &pair, const Calls &calls) {
  for (const CapturedCall *call : calls)
    if (const char *what = exactMatch(pair, *call))
      return what;
  return nullptr;
}

/// One number in a series, such as a row's, meets the size sooner or later.
bool matchesMostCalls(const Pair &pair, const Calls &calls) {
  std::ptrdiff_t balance = 0;
  for (const CapturedCall *call : calls)
    if (pair.pointer->valueIn(*call) != 0)
      balance += exactMatch(pair, *call) ? 1 : -1;
  return balance > 0;
}

bool fitsSomeCall(const Pair &pair, const Calls &calls) {
  // A variable that holds 0 may only be waiting for a result.
  const std::uint64_t least = pair.limit->name.starts_with('*') ? 1 : 0;
  return calls.empty() ||
         std::ranges::any_of(calls, [&](const CapturedCall *call) {
           const auto size = pair.sizeIn(*call);
           return pair.pointer->valueIn(*call) != 0 && size && *size >= least;
         });
}

/// Whether the four candidates from `at` on are an input, an output and two
/// lengths whose names allow that each belongs to the pointer two places back.
bool listsSizesLast(const Candidates &all, std::size_t at) {
  const auto isLength = [](const Candidate &candidate) {
    return mayBeLength(candidate) &&
           (namesLength(candidate) || namesCapacity(candidate));
  };
  return at + 4 <= all.size() && mayBeData(all[at]) &&
         all[at].pointsToConst() && mayBeData(all[at + 1]) &&
         !all[at + 1].pointsToConst() && isLength(all[at + 2]) &&
         isLength(all[at + 3]) && !isNamedAfter(all[at + 2], all[at + 1]);
}

std::optional<Pair> weighLength(const Candidates &all, const Calls &calls,
                                std::size_t pointerAt, std::size_t lengthAt) {
  const Candidate &pointer = all[pointerAt];
  const Candidate &length = all[lengthAt];
  const bool isArray = mayBeArray(pointer) || mayBeRecords(pointer);
  if (const auto declared = pointer.uses.declared.length;
      declared && (pointer.type->mayPointToBytes() || isArray)) {
    const Pair pair{&pointer, &length, "len",
                    INT_MAX,  false,   "its declaration says so"};
    return declared == length.position &&
                   length.type->kind == Type::Kind::Integer &&
                   fitsSomeCall(pair, calls)
               ? std::optional(pair)
               : std::nullopt;
  }
  if (!(mayBeData(pointer) || isArray) || !mayBeLength(length))
    return std::nullopt;
  Pair pair{&pointer, &length, "len"};
  if (isArray && !exactMatch(pair, calls) &&
      exactMatch({&pointer, &length, "size"}, calls))
    pair.measure = "size";
  if (!fitsSomeCall(pair, calls))
    return std::nullopt;

  const char *match = exactMatch(pair, calls);
  const bool exact = match != nullptr;
  const bool bounded = pointer.isBoundedBy(length);
  // It says nothing of the bytes, and no call shows that they are enough.
  if (calls.empty() && !bounded &&
      hasWord(length.label, {"bit", "bits", "nbits"},
              {"bitlen", "bitlength", "bitsize"}))
    return std::nullopt;
  const bool named = namesLength(length) ||
                     (namesCapacity(length) && !pointer.pointsToConst());
  const bool sizesLast = listsSizesLast(all, pointerAt) ||
                         (pointerAt > 0 && listsSizesLast(all, pointerAt - 1));
  const bool follows = lengthAt == pointerAt + (sizesLast ? 2 : 1);
  const bool adjacent = follows || lengthAt + 1 == pointerAt;
  const bool namesake = isNamedAfter(length, pointer) ||
                        (namesInput(pointer) && namesInput(length)) ||
                        (namesOutput(pointer) && namesOutput(length));
  const bool isSize = length.type->isSize;
  // A C string has a length of its own, so a number beside it needs more than
  // a plausible type before it overrules that.
  const bool isText = pointer.type->pointsToChar() && pointer.pointsToConst();
  const bool declared =
      !isArray &&
      ((named && namesake) || (adjacent && (named || (isSize && !isText))));
  if (!declared && !((adjacent || named || isSize) && (exact || bounded)))
    return std::nullopt;
  // One struct is as large as its object, and a number beside it is often 1.
  if (mayBeRecords(pointer) && !bounded &&
      (pair.measure != "len" ||
       std::ranges::none_of(calls, [&](const CapturedCall *call) {
         return length.valueIn(*call) > 1 && exactMatch(pair, *call);
       })))
    return std::nullopt;
  if (!declared && !named && !bounded &&
      (!matchesMostCalls(pair, calls) || namesPosition(length) ||
       hasWord(length.label, {"row", "line", "column", "col", "x", "y"})))
    return std::nullopt;
  pair.score = 4 * (exact + namesake) + 3 * (bounded + named) + 2 * follows +
               adjacent + isSize + pointer.pointsToConst();
  // With the sizes last, or a terminator beyond the length, the input may as
  // well be a string that has none.
  pair.isGuess =
      !((declared && (namesake || !sizesLast)) || (exact && bounded)) ||
      isArray ||
      (isText && !exact && !bounded && !calls.empty() &&
       std::ranges::all_of(calls, [&](const CapturedCall *call) {
         const auto text = call->readString(pointer.valueIn(*call));
         return text && text->size() > pair.sizeIn(*call);
       }));

  std::vector<std::string> evidence;
  if (exact)
    evidence.push_back(fmt::format(
        "in a call, {} reaches just to the end of the {}", length.name, match));
  if (bounded)
    evidence.push_back(fmt::format("{} bounds the accesses", length.name));
  if (named || declared)
    evidence.emplace_back(named ? "it is named as a length"
                                : "it is a size_t beside the pointer");
  if (std::ranges::any_of(calls, [&](const CapturedCall *call) {
        return isMinusOne(length, *call);
      }))
    evidence.emplace_back("where it is -1, a terminated string is fuzzed");
  pair.evidence = joined(evidence, "; ");
  return pair;
}

std::optional<Pair> weighEnd(const Candidate &begin, const Candidate &end,
                             const Calls &calls) {
  if (&begin == &end ||
      !(mayBeData(begin) || mayBeArray(begin) || mayBeRecords(begin)) ||
      !end.type->isPointer() ||
      begin.type->element->bareName != end.type->element->bareName ||
      namesEnd(begin))
    return std::nullopt;
  const bool compared = begin.isBoundedBy(end);
  const bool follows = end.position == begin.position + 1;
  Pair pair{&begin, &end, "end", 8 + 3 * compared + 2 * follows,
            !(namesEnd(end) && (compared || isNamedAfter(end, begin)))};
  if (!(namesEnd(end) || (compared && follows && !calls.empty())) ||
      !fitsSomeCall(pair, calls))
    return std::nullopt;
  pair.evidence = compared ? "the code compares the two, or subtracts them"
                           : "it is named as an end";
  return pair;
}

} // namespace

std::optional<std::uint64_t> Pair::sizeIn(const CapturedCall &call) const {
  const Wide start = pointer->valueIn(call);
  const Wide value = limit->valueIn(call);
  if (pointer->type->mayPointToBytes() && measure == "len" &&
      isMinusOne(*limit, call)) {
    const auto text = call.readString(start);
    return text ? std::optional(text->size()) : std::nullopt;
  }
  const Wide size = measure == "end"    ? value - start
                    : measure == "size" ? value
                                        : value * elementSizeOf(*pointer->type);
  if (!call.holds(start, size))
    return std::nullopt;
  return size;
}

const Candidate *findOffset(const Pair &pair, const Candidates &candidates,
                            const Calls &calls) {
  if (pair.measure != "len" || pair.limit != pair.pointer + 2 || calls.empty())
    return nullptr;
  const Candidate &offset = candidates[pair.pointer - candidates.data() + 1];
  const auto startsThere = [&](const CapturedCall *call) {
    const Wide lead =
        offset.valueIn(*call) * elementSizeOf(*pair.pointer->type);
    const auto size = pair.sizeIn(*call);
    return size && lead > 0 && !exactMatch(pair, *call) &&
           call->holds(pair.pointer->valueIn(*call), lead + *size);
  };
  return offset.type->kind == Type::Kind::Integer && namesPosition(offset) &&
                 std::ranges::any_of(calls, startsThere)
             ? &offset
             : nullptr;
}

std::vector<Pair> findPairs(const Candidates &candidates, const Calls &calls) {
  std::vector<Pair> possible;
  for (std::size_t i = 0; i < candidates.size(); ++i)
    for (std::size_t j = 0; j < candidates.size(); ++j)
      if (const auto pair = candidates[j].type->isPointer()
                                ? weighEnd(candidates[i], candidates[j], calls)
                                : weighLength(candidates, calls, i, j))
        possible.push_back(*pair);
  std::ranges::sort(possible, {}, [](const Pair &pair) {
    return std::tuple(-pair.score, pair.pointer, pair.limit);
  });
  std::vector<Pair> chosen;
  for (const Pair &pair : possible)
    if (std::ranges::none_of(chosen, [&](const Pair &other) {
          return other.pointer == pair.pointer || other.limit == pair.limit ||
                 other.limit == pair.pointer || other.pointer == pair.limit;
        }))
      chosen.push_back(pair);
  std::ranges::sort(chosen, {}, &Pair::pointer);
  return chosen;
}

} // namespace invivo
