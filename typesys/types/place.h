// Where a value is at a call's entry, and the number that its bits stand for.
#pragma once

#include "typesys/support/address.h"

#include <vector>

namespace invivo {

/// Holds any signed or unsigned 64-bit value, and the difference of two.
using Wide = __int128;

struct Location {
  enum class Kind : std::uint8_t { Unknown, Register, Stack, VectorRegister };
  Kind kind = Kind::Unknown;
  /// Which argument register, or bytes above the return address.
  std::uint32_t index = 0;

  bool operator==(const Location &) const = default;
};

/// Floats are numbered in their order, with both zeros as 0, so that one kind
/// of bound serves every type.
struct NumberFormat {
  std::uint8_t bits = 64;
  bool isSigned = false;
  bool isFloat = false;

  /// Bits above the format's are ignored.
  Wide numberOf(std::uint64_t raw) const;
  /// Extended to 64 bits as the type requires.
  std::uint64_t rawOf(Wide number) const;
  /// For floats these are the infinities; NaNs lie beyond.
  Wide least() const;
  Wide most() const;
  std::size_t bytes() const { return (bits + 7) / 8; }

  /// For floats.
  double toReal(Wide number) const;
  Wide fromReal(double real) const;

  bool operator==(const NumberFormat &) const = default;
};

/// Which word of a libc++ string it is. A short one has its characters in place
/// of all three, and is written back in the long form.
enum class StringPart : std::uint8_t { None, Capacity, Size, Data };

struct Place {
  Location root;
  /// With none, the value is at the root. Otherwise the root holds a pointer,
  /// the first offset is added to it, and each further one follows another.
  std::vector<std::uint64_t> offsets;
  /// Bits below the value in its first byte, or in its register.
  std::uint8_t shift = 0;
  NumberFormat format;
  /// A whole parameter. The callee may count on its extension to the word.
  bool fillsWord = true;
  StringPart stringPart = StringPart::None;

  bool isSameSpot(const Place &other) const {
    return root == other.root && offsets == other.offsets &&
           shift == other.shift;
  }
  /// The bytes that hold it.
  std::size_t span() const {
    return fillsWord ? 8 : (shift + format.bits + 7) / 8;
  }
  /// The word at that distance from where this one points.
  Place wordAt(std::uint64_t offset) const;
  /// Of `span()` bytes.
  Wide load(const void *bytes) const;
  void store(void *bytes, std::uint64_t raw) const;

  bool operator==(const Place &) const = default;
};

} // namespace invivo
