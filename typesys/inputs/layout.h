// Which arguments an input stands for, and how its bytes divide among them.
//
// With one field, the input is that field's bytes. With more, the fields follow
// each other with `fieldSeparator` between them, and those that the input does
// not reach keep their captured bytes. So a file made for the first field alone
// works unchanged, and growing one field does not disturb the next.
#pragma once

#include "typesys/types/place.h"

#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace invivo {

inline constexpr std::string_view fieldSeparator = "\xff<next>\xfe";

/// What the path of a descriptor starts with.
inline constexpr std::string_view descriptorFolder = "/dev/fd/";

/// The values that a number may take, or the counts that a length may.
struct Domain {
  static constexpr Wide unbounded = std::numeric_limits<std::int64_t>::max();

  Wide least = 0;
  Wide most = unbounded;
  /// If there are any, only these.
  std::vector<Wide> choices;
  std::vector<Wide> excluded;
  /// The other bits keep their captured values.
  std::uint64_t changingBits = ~std::uint64_t{0};

  bool allows(Wide value) const;
  /// `wanted` if it is allowed, or else another that is. Leaves `changingBits`
  /// to the caller.
  std::optional<Wide> clamp(Wide wanted) const;

  bool operator==(const Domain &) const = default;
};

/// Another argument that is set to match a fuzzed block.
struct Tie {
  enum class Measure : std::uint8_t {
    /// Its elements, without a terminator.
    Length,
    /// The block's bytes, with one.
    Size,
    End,
    /// A std::string's, which is never that of a short one.
    Capacity,
    /// A pointer that stays `offset` bytes into it.
    Inside,
  };
  Measure measure = Measure::Length;
  /// Empty for part of a container.
  std::string name;
  Place place;
  std::uint64_t offset = 0;

  bool operator==(const Tie &) const = default;
};

/// How a field's quantity compares with that of an earlier one, plus `slack`.
struct Relation {
  enum class Kind : std::uint8_t { AtMost, AtLeast, Differs };
  Kind kind = Kind::AtMost;
  std::size_t other = 0;
  std::int64_t slack = 0;

  bool operator==(const Relation &) const = default;
};

/// A bound on a number within a fuzzed block.
struct ElementRule {
  std::string name;
  /// Its one offset is from the block's start.
  Place place;
  Domain domain;

  bool operator==(const ElementRule &) const = default;
};

/// What a function returns for a piece of its data after which it takes more.
struct Feeding {
  /// Of the result; 0 if it has none.
  std::uint8_t bits = 0;
  Wide least = 0;
  Wide most = 0;
  /// In place of those two: the piece's length.
  bool returnsLength = false;
  /// The host gets the sum of the results, and not the last.
  bool sumsResults = false;

  bool operator==(const Feeding &) const = default;
};

/// One thing that is fuzzed. Its quantity is a number's value, or else a count
/// of elements.
struct Field {
  enum class Kind : std::uint8_t {
    Buffer,
    String,
    /// The argument is its path.
    File,
    /// What is yet to be read from a FILE *, and from a descriptor.
    Stream,
    Descriptor,
    /// What is yet to be read from standard input, which no argument names.
    StandardInput,
    /// All of the file or pipe at `path`, which no argument names.
    HostFile,
    /// What the peers do on the network, as dialogue_steps.h encodes it.
    Dialogue,
    /// The arguments of main, as command_line.h encodes them.
    CommandLine,
    /// A block whose capacity is fuzzed, and not its content.
    Output,
    Number,
    /// The size of the pieces in which the first field is fed to the function,
    /// one call for each; 0 for one call. `place`, if it has a root, is the
    /// argument that is 0 for all but the last.
    Pieces,
    /// Chooses where the threads take turns; 0 for the usual order.
    Schedule,
  };
  /// Whose a new block is.
  enum class Storage : std::uint8_t {
    /// It stands in for the host's, and lives as long.
    Borrowed,
    /// A container's, which will delete it.
    Owned,
    /// There is none: `place` is an array.
    InPlace,
  };

  /// Where the host counts on the captured quantity, an execution with another
  /// ends at the return.
  enum class Stop : std::uint8_t { Never, IfLonger, IfChanged };

  Kind kind = Kind::Buffer;
  std::string name;
  Place place;
  Storage storage = Storage::Borrowed;
  std::uint64_t elementSize = 1;
  std::vector<Tie> ties;
  Domain domain;
  std::vector<Relation> relations;
  std::vector<ElementRule> elementRules;
  /// The declaration does not say so: only the code or the values suggest it.
  bool isGuess = false;
  /// The user's constraints shape or bound it.
  bool isGiven = false;
  Stop stop = Stop::Never;
  /// No rule gives it, but a trial has shown that the code depends on it.
  bool isObserved = false;
  /// Bytes of the block that come before the content, and stay.
  std::uint64_t lead = 0;
  /// The block has at least so many bytes, as the code may fill it again.
  std::uint64_t leastRoom = 0;
  std::string path;
  /// For a command line: the options that the program knows and the words that
  /// may be their values, and the positions of the arguments that never change.
  /// For a dialogue: the numbers of the peers that it leaves as they are.
  std::vector<std::string> words;
  std::vector<std::uint32_t> keptArguments;
  Feeding feeding;

  bool isInMemory() const { return kind <= Kind::String; }
  bool isExternal() const {
    return kind >= Kind::File && kind <= Kind::Dialogue;
  }
  /// Its bytes in an input are data, not a little-endian quantity.
  bool hasContent() const { return kind < Kind::Output; }
  bool isGuessedNumber() const {
    return kind == Kind::Number && isGuess && !isGiven;
  }
  /// Whether it is tried before it is trusted.
  bool needsProbes() const { return !isObserved && (isGuess || isInMemory()); }
  /// The number format of the field's value or capacity.
  NumberFormat format() const {
    return kind == Kind::Output   ? NumberFormat{32}
           : kind >= Kind::Pieces ? NumberFormat{16}
                                  : place.format;
  }

  bool operator==(const Field &) const = default;
};

using Layout = std::vector<Field>;

/// Some fields, and the bytes of each in the real run.
struct CapturedFields {
  Layout layout;
  std::vector<std::string> captured;

  void add(Field field, std::string bytes) {
    layout.push_back(std::move(field));
    captured.push_back(std::move(bytes));
  }
};

/// What a field is given.
struct FieldValue {
  static constexpr char filler = ' ';

  /// Content, which may fall short of the quantity.
  std::string_view bytes;
  Wide quantity = 0;
  Wide capturedQuantity = 0;
  /// A number's bits.
  std::uint64_t raw = 0;
  /// For a probe: bytes that its block has to spare.
  std::uint64_t slack = 0;
  /// It fits the host's own buffer, and is put there instead of in a new block.
  bool usesOriginal = false;
  /// For a command line: it is not the captured one.
  bool isChanged = false;

  std::uint64_t size(const Field &field) const {
    return static_cast<std::uint64_t>(quantity) * field.elementSize;
  }
  bool endsAtReturn(const Field &field) const {
    return field.stop == Field::Stop::IfChanged
               ? quantity != capturedQuantity
               : field.stop == Field::Stop::IfLonger &&
                     quantity > capturedQuantity;
  }
  /// Writes `size` bytes of content.
  void copyTo(const Field &field, char *target) const;
  /// The content, or a number or capacity in decimal.
  std::string toString(const Field &field) const;
};

/// Gives `visit` the index and bytes of each field that the input reaches.
/// `captured` may be empty.
template <class Visit>
void splitInput(std::size_t fields, std::string_view input,
                const std::vector<std::string> &captured, Visit visit) {
  for (std::size_t i = 0; i < fields; ++i) {
    // Captured bytes may hold the separator themselves.
    const std::size_t whole = i + 1 < std::min(fields, captured.size()) &&
                                      input.starts_with(captured[i])
                                  ? captured[i].size()
                                  : 0;
    const std::size_t end = i + 1 == fields ? std::string_view::npos
                                            : input.find(fieldSeparator, whole);
    visit(i, input.substr(0, end));
    if (end == std::string_view::npos)
      return;
    input.remove_prefix(end + fieldSeparator.size());
  }
}

/// Never fails: quantities are clamped. `values` is an argument so that the
/// fuzzing loop can reuse it; it refers to `input` and `captured`.
void decodeInput(const Layout &layout, std::string_view input,
                 const std::vector<std::string> &captured,
                 std::vector<FieldValue> &values);

std::string encodeInput(const std::vector<std::string> &fields);
/// Leaves out the observed fields at the end that are as captured, so that most
/// inputs are plain data.
std::string encodeInput(const Layout &layout, std::vector<std::string> fields,
                        const std::vector<std::string> &captured);
/// A field's bytes for a number or a capacity.
std::string encodeNumber(const Field &field, std::uint64_t raw);
std::uint64_t decodeNumber(const Field &field, std::string_view bytes);

/// The sizes of all but the last of the pieces in which the first field is fed.
std::vector<std::uint64_t> piecesOf(const Layout &layout,
                                    const std::vector<FieldValue> &values);

/// Whether inputs of one layout mean the same under the other.
bool sameEncoding(const Layout &first, const Layout &second);

/// Carries fields over by name; the others get `captured`, which is for `to`.
std::string reencodeInput(std::string_view input, const Layout &from,
                          const Layout &to,
                          const std::vector<std::string> &captured);

std::string formatNumber(NumberFormat format, Wide number);

/// The layout in the configuration's constraint language.
std::vector<std::string> describeConstraints(const Layout &layout);

} // namespace invivo
