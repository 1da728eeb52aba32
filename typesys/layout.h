// Which arguments an input stands for, and how its bytes divide among them.
//
// With one field, the input is that field's bytes. With more, the fields follow
// each other with `fieldSeparator` between them, and those that the input does
// not reach keep their captured bytes. So a file made for the first field alone
// works unchanged, and growing one field does not disturb the next.
#pragma once

#include "typesys/signature.h"

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace invivo {

inline constexpr std::string_view fieldSeparator = "\xff<next>\xfe";

/// A fuzzed pointer argument, with its length argument if it has one, or the
/// content that an argument gives access to.
struct Field {
  enum class Kind : std::uint8_t {
    Buffer,
    String,
    /// The argument is its path.
    File,
    /// What is yet to be read from a FILE *, and from a descriptor.
    Stream,
    Descriptor,
    /// The same, for no argument.
    StandardInput,
  };
  static constexpr std::uint64_t unbounded =
      std::numeric_limits<std::int64_t>::max();

  Kind kind = Kind::Buffer;
  std::string name;
  Location pointer;
  std::string lengthName;
  Location length;
  /// In bytes, without a string's terminator.
  std::uint64_t minSize = 0;
  std::uint64_t maxSize = unbounded;
  /// The declaration does not say so: only the code or the values suggest it.
  bool isGuess = false;

  bool isInMemory() const { return kind <= Kind::String; }
  bool operator==(const Field &) const = default;
};

using Layout = std::vector<Field>;

/// What a field is given: `bytes`, then `filler` up to `size`.
struct FieldValue {
  static constexpr char filler = ' ';
  std::string_view bytes;
  std::uint64_t size = 0;

  std::string toString() const;
};

/// Never fails: sizes are clamped. `values` is an argument so that the fuzzing
/// loop can reuse it; it refers to `input` and `captured`.
void decodeInput(const Layout &layout, std::string_view input,
                 const std::vector<std::string> &captured,
                 std::vector<FieldValue> &values);

std::string encodeInput(const std::vector<std::string> &fields);

/// Whether inputs of one layout mean the same under the other.
bool sameEncoding(const Layout &first, const Layout &second);

/// Carries fields over by name; the others get `captured`, which is for `to`.
std::string reencodeInput(std::string_view input, const Layout &from,
                          const Layout &to,
                          const std::vector<std::string> &captured);

/// The layout in the configuration's constraint language.
std::vector<std::string> describeConstraints(const Layout &layout);

} // namespace invivo
