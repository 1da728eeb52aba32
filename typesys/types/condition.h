// What a branch depends on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace invivo {

struct Condition {
  /// The later ones say more, and are preferred where several take part.
  enum class Kind : std::uint8_t {
    /// Memory that no name stands for.
    Data,
    Result,
    Parameter,
    /// A field or a global.
    State,
    /// One that a public function sets.
    Setting,
    Text,
    Environment,
    Allocation,
  };

  Kind kind = Kind::Data;
  /// The function, struct, global, text or variable of the environment; or the
  /// parameter's number, from 1.
  std::string subject;
  /// For a setting: the linkage name of that function.
  std::string setter;
  /// The constant that it is tested against.
  std::optional<std::int64_t> value;
};

} // namespace invivo
