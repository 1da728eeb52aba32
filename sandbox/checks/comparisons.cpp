#include "sandbox/checks/comparisons.h"

#include "jit/code/linked_code.h"

extern "C" void invivoCompare();
extern "C" void invivoCompareCases();

namespace invivo::sandbox {
namespace {

const std::array hooks = {
    Hook{imports::compare, addressOf(invivoCompare)},
    Hook{imports::compareCases, addressOf(invivoCompareCases)},
};

} // namespace

// Compiled code holds its address, which the section makes the same in a worker
// and in an exported target.
[[gnu::section(".invivo_gate")]] constinit std::uint8_t tracesComparisons = 0;

/// For comparison_entry.S. It may not touch a vector register.
extern "C" void invivoLogComparison(std::uint64_t first, std::uint64_t second,
                                    std::uint8_t width, Address place) {
  comparisons.add(place, first, second, width);
}

void ComparisonLog::restart(std::uint32_t round) {
  for (const std::uint16_t slot : std::span(used).first(usedCount))
    slots[slot].count = 0;
  usedCount = calls = 0;
  keptRound = round;
}

void ComparisonLog::add(Address place, std::uint64_t first,
                        std::uint64_t second, std::uint8_t width) {
  const auto slot = static_cast<std::uint16_t>(
      place * 0x9e37'79b9'7f4a'7c15ULL >> (64 - slotBits));
  ++calls;
  const std::uint32_t count = slots[slot].count;
  if (count >= keptRound)
    return;
  slots[slot] = {first, second, count + 1, width};
  if (count == 0 && usedCount < used.size())
    used[usedCount++] = slot;
}

std::span<const Hook> comparisonHooks() { return hooks; }

} // namespace invivo::sandbox
