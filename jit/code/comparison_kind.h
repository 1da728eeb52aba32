// What code tells imports::compare, and when.
#pragma once

#include <cstdint>

namespace invivo {

/// Each says what the two operands are.
enum class ComparisonKind : std::uint8_t {
  /// Two variables, tested for equality.
  Equality,
  /// A variable and the constant that it may equal.
  Constant,
  /// Two numbers, of which one may be the greater.
  Order,
  /// A variable, and the address of its cases: 64-bit words, after their count.
  Cases,
  /// The address of a byte that was just read, and that of the cases which it
  /// is compared with.
  Byte,
  /// The addresses of two bytes.
  BytePair,
  /// The size of a copy, and the least that would overrun its block.
  Room,
  /// As for a Byte, but it is where strtol found no digits, and the base.
  NoDigits,
};

/// The third argument has the kind above the operands' width in bytes.
inline constexpr unsigned comparisonKindShift = 8;

/// At CodeOptions::tracingGate.
struct TracingGate {
  static constexpr std::uint8_t numbers = 1;
  static constexpr std::uint8_t bytes = 2;
  /// Known checksums are taken to match.
  static constexpr std::uint8_t checksums = 4;

  std::uint8_t wanted = 0;
  /// After a call for an Equality: the code is to go on as if it held.
  std::uint8_t passes = 0;
  /// What optimised code fills its variables with. Unless it is 0, those in
  /// memory are filled too.
  std::uint8_t fresh = 0;
};

} // namespace invivo
