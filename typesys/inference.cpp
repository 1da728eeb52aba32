#include "typesys/inference.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <tuple>

namespace invivo {
namespace {

using Calls = std::vector<const CapturedCall *>;
using Words = std::initializer_list<std::string_view>;

/// Splits snake_case and camelCase into lower-case words.
std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const unsigned char letter : name) {
    if (!std::isalpha(letter) ||
        (std::isupper(letter) && std::islower(previous)))
      words.emplace_back();
    if (std::isalpha(letter))
      words.back() += static_cast<char>(std::tolower(letter));
    previous = letter;
  }
  std::erase(words, "");
  return words;
}

bool hasWord(const Parameter &parameter, Words whole, Words endings = {}) {
  return std::ranges::any_of(wordsOf(parameter.name), [&](const auto &word) {
    return std::ranges::count(whole, word) > 0 ||
           std::ranges::any_of(
               endings, [&](auto ending) { return word.ends_with(ending); });
  });
}

bool namesPosition(const Parameter &parameter) {
  return hasWord(parameter,
                 {"off", "ofs", "pos", "position", "i", "idx", "index", "at",
                  "start", "begin", "from", "to", "end", "skip"},
                 {"offset"});
}

bool namesLength(const Parameter &parameter) {
  return hasWord(parameter, {"cb", "avail"},
                 {"len", "length", "size", "sz", "bytes", "chars"}) ||
         (wordsOf(parameter.name).size() == 1 &&
          hasWord(parameter, {"n", "l", "count", "cnt", "num"}));
}

bool isNamedAfter(const Parameter &length, const Parameter &pointer) {
  return pointer.name.size() > 1 && length.name.starts_with(pointer.name);
}

bool mayBeLength(const Parameter &parameter) {
  return parameter.kind == ParameterKind::Integer &&
         !namesPosition(parameter) &&
         !hasWord(parameter,
                  {"mode", "type", "kind", "level", "id", "fd", "line", "base",
                   "seed", "depth", "width", "height", "stride", "block",
                   "chunk", "item", "elem", "element"},
                  {"flag", "flags", "options", "opts", "bits", "blocksize"});
}

bool mayBeData(const Parameter &parameter) {
  if (parameter.kind != ParameterKind::VoidPointer)
    return parameter.mayPointToBytes();
  if (hasWord(parameter, {"ctx", "context", "user", "userdata", "opaque", "arg",
                          "handle", "state", "self", "priv", "cookie"}))
    return false;
  return parameter.pointsToConst ||
         hasWord(parameter, {"mem", "memory", "src", "in", "input", "bytes"},
                 {"buf", "buffer", "data"});
}

std::optional<std::string> readString(const CapturedCall &call, Address start) {
  const Address end = call.extentOf(start).range.end;
  std::string text;
  for (Address at = start; at < end; at += pageSize) {
    text += call.read({at, std::min(at + pageSize, end)});
    if (const auto size = text.find('\0', at - start);
        size != std::string::npos)
      return text.substr(0, size);
  }
  return std::nullopt;
}

bool isText(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char byte) {
    return std::iscntrl(byte) && !std::isspace(byte) && byte != '\033';
  });
}

bool holds(const CapturedCall &call, Address start, std::uint64_t size) {
  const AddressRange range = call.extentOf(start).range;
  return size == 0 || (range.contains(start) && size <= range.end - start);
}

/// The length reaches just to the end of the object, or of the string.
bool matchesExactly(const CapturedCall &call, Address start,
                    std::uint64_t size) {
  // Small values agree with anything by chance.
  if (size < 3 || !holds(call, start, size))
    return false;
  const Extent extent = call.extentOf(start);
  if (extent.isObject && start + size == extent.range.end)
    return true;
  const auto text = readString(call, start);
  return text && (size == text->size() || size == text->size() + 1);
}

/// Whether the four parameters from `at` on are an input, an output and two
/// lengths whose names allow that each belongs to the pointer two places back.
bool listsSizesLast(const Signature &signature, std::size_t at) {
  const std::vector<Parameter> &all = signature.parameters;
  const auto isLength = [](const Parameter &parameter) {
    return mayBeLength(parameter) && namesLength(parameter);
  };
  return at + 4 <= all.size() && mayBeData(all[at]) && all[at].pointsToConst &&
         mayBeData(all[at + 1]) && !all[at + 1].pointsToConst &&
         isLength(all[at + 2]) && isLength(all[at + 3]) &&
         !isNamedAfter(all[at + 2], all[at + 1]);
}

struct Pairing {
  std::size_t pointer = 0;
  std::size_t length = 0;
  int score = 0;
  bool isGuess = false;
};

std::optional<Pairing> weighPairing(const Signature &signature,
                                    const Calls &calls, std::size_t pointerAt,
                                    std::size_t lengthAt) {
  const Parameter &pointer = signature.parameters[pointerAt];
  const Parameter &length = signature.parameters[lengthAt];
  if (!mayBeData(pointer) || !mayBeLength(length))
    return std::nullopt;
  const auto inSomeCall = [&](auto test) {
    return std::ranges::any_of(calls, [&](const CapturedCall *call) {
      return test(*call, call->valueOf(pointer), call->valueOf(length));
    });
  };
  if (!inSomeCall([](const CapturedCall &call, Address start, auto size) {
        return start != 0 && holds(call, start, size);
      }))
    return std::nullopt;

  const bool exact = inSomeCall(matchesExactly);
  const bool bounded = std::ranges::count(pointer.boundedBy, lengthAt) > 0;
  const bool named = namesLength(length);
  const bool sizesLast =
      listsSizesLast(signature, pointerAt) ||
      (pointerAt > 0 && listsSizesLast(signature, pointerAt - 1));
  const bool follows = lengthAt == pointerAt + (sizesLast ? 2 : 1);
  const bool adjacent = follows || lengthAt + 1 == pointerAt;
  const bool namesake = isNamedAfter(length, pointer);
  // A C string has a length of its own, so a number beside it needs more than
  // a plausible type before it overrules that.
  const bool isTerminatedText =
      pointer.kind == ParameterKind::CharPointer && pointer.pointsToConst;
  const bool declared =
      (named && namesake) ||
      (adjacent && (named || (length.isSizeType && !isTerminatedText)));
  if (!declared && !(adjacent && (exact || bounded)) &&
      !((named || length.isSizeType) && (exact || bounded)))
    return std::nullopt;
  const int score = 4 * (exact + namesake) + 3 * (bounded + named) +
                    2 * follows + adjacent + length.isSizeType +
                    pointer.pointsToConst;
  // With the sizes last, the input may as well be a string that has none.
  const bool isSure =
      (declared && (namesake || !sizesLast)) || (exact && bounded);
  return Pairing{pointerAt, lengthAt, score, !isSure};
}

/// Each pointer and each length is used once, on the best evidence first.
std::vector<Pairing> choosePairings(const Signature &signature,
                                    const Calls &calls) {
  std::vector<Pairing> candidates;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i)
    for (std::size_t j = 0; j < signature.parameters.size(); ++j)
      if (const auto pairing = weighPairing(signature, calls, i, j))
        candidates.push_back(*pairing);
  std::ranges::sort(candidates, {}, [](const Pairing &pairing) {
    return std::tuple(-pairing.score, pairing.pointer, pairing.length);
  });
  std::vector<Pairing> chosen;
  for (const Pairing &candidate : candidates)
    if (std::ranges::none_of(chosen, [&](const Pairing &other) {
          return other.pointer == candidate.pointer ||
                 other.length == candidate.length;
        }))
      chosen.push_back(candidate);
  std::ranges::sort(chosen, {}, &Pairing::pointer);
  return chosen;
}

bool isLoneString(const Signature &signature, const Parameter &parameter,
                  const Calls &calls) {
  const bool isChar = parameter.kind == ParameterKind::CharPointer;
  const bool describesVariadics =
      signature.isVariadic && &parameter == &signature.parameters.back();
  if ((!isChar && parameter.kind != ParameterKind::BytePointer) ||
      parameter.isFormat || parameter.isDestination || describesVariadics ||
      hasWord(parameter, {"fmt", "out", "output", "dst", "dest"}))
    return false;
  // Bytes can look like text by chance, and writable text can be a buffer.
  const std::size_t shortest = !isChar ? 3 : parameter.pointsToConst ? 0 : 1;
  bool seen = false;
  for (const CapturedCall *call : calls) {
    const Address start = call->valueOf(parameter);
    if (start == 0)
      continue;
    const auto text = readString(*call, start);
    if (!text || !isText(*text))
      return false;
    // Unsigned bytes are text only where the object ends with the terminator,
    // or the type has a name of its own, as a library's character type has.
    const Extent extent = call->extentOf(start);
    const bool plausible = isChar ||
                           start + text->size() + 1 == extent.range.end ||
                           parameter.typeName.find("Char") != std::string::npos;
    seen |= plausible && text->size() >= shortest;
  }
  return seen;
}

const Parameter *findParameter(const Signature &signature, Location location) {
  const auto found =
      std::ranges::find(signature.parameters, location, &Parameter::location);
  return found == signature.parameters.end() ? nullptr : &*found;
}

std::optional<std::string> readField(const Field &field,
                                     const Signature &signature,
                                     const CapturedCall &call) {
  const Address start = call.word(field.pointer);
  switch (field.kind) {
  case Field::Kind::String:
    return start == 0 ? "" : readString(call, start);
  case Field::Kind::File:
    return call.readFile(readString(call, start).value_or(""));
  case Field::Kind::Stream:
    return call.readStream(start);
  case Field::Kind::Descriptor:
    return call.readDescriptor(static_cast<int>(start));
  case Field::Kind::StandardInput:
    return call.readStandardInput();
  case Field::Kind::Buffer:
    break;
  }
  const Parameter *length = findParameter(signature, field.length);
  if (!length || !holds(call, start, call.valueOf(*length)))
    return std::nullopt;
  return call.read({start, start + call.valueOf(*length)});
}

/// Moving a field would part it from another argument that points into it.
bool isAliased(const Field &field, const Signature &signature,
               const CapturedCall &call) {
  const Address start = call.word(field.pointer);
  const auto bytes = readField(field, signature, call);
  if (start == 0 || !bytes)
    return false;
  return std::ranges::any_of(signature.parameters, [&](const Parameter &other) {
    if (!other.mayPointToBytes() || other.location == field.pointer)
      return false;
    const Address at = call.valueOf(other);
    return start <= at && at <= start + bytes->size();
  });
}

/// Whether an argument that keeps its value may be sized to suit the input: a
/// byte pointer that comes with no length and is not a string.
bool hasUnsizedCompanion(const Layout &layout, const Signature &signature,
                         const CapturedCall &call) {
  const std::vector<Pairing> pairings = choosePairings(signature, {&call});
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter &other = signature.parameters[i];
    if (mayBeData(other) && call.valueOf(other) != 0 &&
        std::ranges::count(layout, other.location, &Field::pointer) == 0 &&
        std::ranges::count(pairings, i, &Pairing::pointer) == 0 &&
        !(other.pointsToConst && other.kind == ParameterKind::CharPointer &&
          other.boundedBy.empty()))
      return true;
  }
  return false;
}

void limitSize(Field &field, std::uint64_t capturedSize, const Layout &layout,
               const Signature &signature, const CapturedCall &call) {
  field.minSize = 0;
  field.maxSize = Field::unbounded;
  if (!field.isInMemory())
    return;
  if (field.kind == Field::Kind::Buffer)
    if (const Parameter *length = findParameter(signature, field.length))
      field.maxSize = std::min(
          field.maxSize, ~std::uint64_t{0} >>
                             (64 - length->bits + (length->isSigned ? 1 : 0)));
  if (hasUnsizedCompanion(layout, signature, call))
    field.maxSize = capturedSize;
  // A position in the buffer has to stay inside it.
  for (const Parameter &other : signature.parameters)
    if (other.kind == ParameterKind::Integer && namesPosition(other) &&
        call.valueOf(other) <= capturedSize)
      field.minSize = std::max(field.minSize,
                               std::min(call.valueOf(other) + 1, capturedSize));
}

/// The arguments that lead to content which the host went on to open, or had
/// yet to read.
Layout inferContents(const Signature &signature, const Calls &calls) {
  Layout contents;
  for (const Parameter &parameter : signature.parameters) {
    Field field{.name = parameter.name, .pointer = parameter.location};
    if (parameter.kind == ParameterKind::CharPointer)
      field.kind = Field::Kind::File;
    else if (parameter.isStream())
      field.kind = Field::Kind::Stream;
    else if (parameter.kind == ParameterKind::Integer &&
             hasWord(parameter, {"fd", "fildes", "descriptor", "infd", "ifd"}))
      field.kind = Field::Kind::Descriptor;
    if (!field.isInMemory() &&
        std::ranges::any_of(calls, [&](const CapturedCall *call) {
          return !readField(field, signature, *call).value_or("").empty();
        }))
      contents.push_back(field);
  }
  return contents;
}

Layout inferBuffersAndStrings(const Signature &signature, const Calls &calls) {
  const std::vector<Parameter> &parameters = signature.parameters;
  const std::vector<Pairing> pairings = choosePairings(signature, calls);
  Layout layout;
  for (const Pairing &pairing : pairings)
    layout.push_back({.kind = Field::Kind::Buffer,
                      .name = parameters[pairing.pointer].name,
                      .pointer = parameters[pairing.pointer].location,
                      .lengthName = parameters[pairing.length].name,
                      .length = parameters[pairing.length].location,
                      .isGuess = pairing.isGuess});
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    // A string that shares another buffer's length is not free to shrink.
    const bool sharesLength =
        std::ranges::any_of(pairings, [&](const Pairing &pairing) {
          return pairing.pointer == i ||
                 std::ranges::count(parameters[i].boundedBy, pairing.length);
        });
    if (!sharesLength && isLoneString(signature, parameters[i], calls))
      layout.push_back({.kind = Field::Kind::String,
                        .name = parameters[i].name,
                        .pointer = parameters[i].location,
                        .isGuess = true});
  }

  std::erase_if(layout, [&](const Field &field) {
    return std::ranges::any_of(calls, [&](const CapturedCall *call) {
      return isAliased(field, signature, *call);
    });
  });
  // Beside a read-only input, a writable buffer is where the output goes.
  const auto isWritable = [&](const Field &field) {
    return !findParameter(signature, field.pointer)->pointsToConst;
  };
  const bool hasInputBuffer =
      std::ranges::any_of(layout, [&](const Field &field) {
        return field.kind == Field::Kind::Buffer && !isWritable(field);
      });
  const bool hasInput = !std::ranges::all_of(layout, isWritable);
  std::erase_if(layout, [&](const Field &field) {
    const Parameter &pointer = *findParameter(signature, field.pointer);
    const bool looksLikeOutput =
        field.kind == Field::Kind::String || pointer.isDestination ||
        hasWord(pointer, {"out", "output", "dst", "dest"});
    return isWritable(field) &&
           (hasInputBuffer || (hasInput && looksLikeOutput));
  });
  return layout;
}

} // namespace

Layout inferLayout(const Signature &signature, const Calls &calls) {
  Layout inMemory = inferBuffersAndStrings(signature, calls);
  Layout layout = inferContents(signature, calls);
  for (const Field &field : inMemory) {
    const Parameter &pointer = *findParameter(signature, field.pointer);
    // Beside the bytes themselves, a path is only their name.
    if (field.kind == Field::Kind::Buffer && !pointer.isDestination)
      return inMemory;
    // Beside a file, what is writable is where its content goes.
    if (!layout.empty() && pointer.pointsToConst &&
        std::ranges::count(layout, field.pointer, &Field::pointer) == 0 &&
        !hasWord(pointer,
                 {"flags", "encoding", "charset", "codepage", "format", "type"},
                 {"mode", "name", "path", "file", "url", "uri", "dir"}))
      layout.push_back(field);
  }
  return layout.empty() ? inMemory : layout;
}

std::optional<FittedLayout> fitLayout(const Layout &layout,
                                      const Signature &signature,
                                      const CapturedCall &call) {
  FittedLayout fitted{.layout = layout};
  for (Field &field : fitted.layout) {
    auto bytes = readField(field, signature, call);
    if (!bytes)
      return std::nullopt;
    limitSize(field, bytes->size(), layout, signature, call);
    fitted.captured.push_back(std::move(*bytes));
  }
  return fitted;
}

} // namespace invivo
