// What code tells the hooks for undefined behaviour. Each struct is passed as
// one constant word.
#pragma once

#include <cstdint>

namespace invivo {

/// For imports::undefined. finding.json has the letters.
enum class Operation : char {
  Add = '+',
  Subtract = '-',
  Multiply = '*',
  Shift = '<',
  /// The first operand is then the bits of a double.
  ToSigned = 's',
  ToUnsigned = 'u',
};

constexpr bool isConversion(Operation operation) {
  return operation == Operation::ToSigned || operation == Operation::ToUnsigned;
}

struct OperationTraits {
  Operation operation;
  std::uint8_t bits;
};

/// For imports::outOfBounds.
enum class Overrun : char { Index = 'i', Copy = 'm', Container = 'c' };

/// The standard containers, whose members each C++ library lays out in one way.
enum class ContainerKind : std::uint8_t {
  Vector,
  GnuString,
  LlvmString,
  GnuDeque,
  LlvmDeque
};

struct BoundsTraits {
  Overrun overrun = Overrun::Index;
  bool isWrite;
  ContainerKind container;
  std::uint8_t unused;
  /// Of a member; or of a deque's element, if that is known.
  std::uint32_t size;
};

/// For imports::decide.
struct DecisionTraits {
  /// An order is "first < second", or its negation.
  enum class Test : std::uint8_t { Equal, Unsigned, Signed, AnyDifference };
  enum class Effect : std::uint8_t {
    /// The outcome is only a value so far.
    Value,
    Branch,
    /// A branch that only limits the value, as saturation does. The code calls
    /// imports::rejoin after it.
    Clamp,
    /// The value is called, or given to the function's caller.
    Target,
    Result
  };
  Test test;
  Effect effect;
  std::uint8_t bits;
  std::uint8_t unused;
};

} // namespace invivo
