// What code that is compiled for waypoints writes to, beside its own keys.
#pragma once

#include "jit/code/linked_code.h"
#include "sandbox/guest/hooks.h"

namespace invivo::sandbox {

using waypoints::Word;

inline constinit std::array<std::uint8_t, 1 << 22> enteredGroups{};
inline constinit WaypointState waypointState{};

/// As the C header has it.
struct Declaration {
  Address reducer;
  Word start;
};

/// The keys that the code chooses as it runs. Each keeps its index for good.
struct NumberedKeys {
  static constexpr std::size_t most = 1 << 16;

  struct Key {
    Word number;
    Word value;
    /// The own key of the last site that used it.
    Address site;
    std::uint32_t domain;
    bool isUsed;
  };

  std::array<Key, most> keys;
  std::size_t count;
  /// The indexes of those that are used.
  std::array<std::uint32_t, most> used;
  std::size_t usedCount;
  /// A hash table of indexes, each plus 1.
  std::array<std::uint32_t, 2 * most> table;
  /// The index, plus 1, of a domain that has asked for too many keys.
  std::uint32_t overflowingDomain;
  /// For each domain that the code declares, once it has been updated.
  std::array<Declaration, WaypointState::mostDomains> declarations;
};

inline constinit NumberedKeys numberedKeys{};

std::span<const Hook> waypointHooks();

} // namespace invivo::sandbox
