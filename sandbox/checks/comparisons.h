// What a traced execution has compared: for each place, one pair of unequal
// integers.
#pragma once

#include "sandbox/guest/hooks.h"

#include <array>

namespace invivo::sandbox {

struct Comparison {
  std::uint64_t first = 0;
  /// For a switch, the address of its cases, as imports::compareCases has them.
  std::uint64_t second = 0;
  /// How often the place was passed.
  std::uint32_t count = 0;
  /// In bytes; 0 for a switch.
  std::uint8_t width = 0;
};

class ComparisonLog {
public:
  /// Starts a new trace. Of a comparison that runs many times, it keeps that
  /// `round`, or else the last.
  void restart(std::uint32_t round);
  void add(Address place, std::uint64_t first, std::uint64_t second,
           std::uint8_t width);

  std::uint64_t callCount() const { return calls; }
  std::size_t size() const { return usedCount; }
  const Comparison &operator[](std::size_t index) const {
    return slots[used[index]];
  }

private:
  static constexpr unsigned slotBits = 11;

  std::array<Comparison, 1 << slotBits> slots{};
  std::array<std::uint16_t, 1 << slotBits> used{};
  std::size_t usedCount = 0;
  std::uint64_t calls = 0;
  std::uint32_t keptRound = 0;
};

inline constinit ComparisonLog comparisons;

std::span<const Hook> comparisonHooks();

} // namespace invivo::sandbox
