// A correction to what was assumed of an argument, learnt from a crash. It
// keeps the fields and their order, so inputs keep their encoding.
#pragma once

#include "typesys/inputs/layout.h"

namespace invivo {

struct Repair {
  enum class Kind : std::uint8_t {
    NotEmpty,
    /// It keeps the captured length.
    SameLength,
    /// `value` has the flags that stay as captured.
    KeepFlags,
    /// `value` has the number's bits.
    AvoidValue,
    /// Its length counts groups of `value` elements.
    LargerUnits,
  };
  Kind kind = Kind::NotEmpty;
  std::string argument;
  std::uint64_t value = 0;

  bool operator==(const Repair &) const = default;
};

/// Leaves alone a field whose `captured` bytes contradict it.
void apply(const Repair &repair, Field &field, std::string_view captured);

/// What holds from now on.
std::string describe(const Repair &repair, const Field &field);

} // namespace invivo
