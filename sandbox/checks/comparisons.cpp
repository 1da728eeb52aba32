#include "sandbox/checks/comparisons.h"

#include "jit/linked_code.h"

namespace invivo::sandbox {
namespace {

[[gnu::no_caller_saved_registers, gnu::flatten]] void
compare(std::uint64_t first, std::uint64_t second, std::uint64_t width) {
  if (tracesComparisons != 0 && first != second)
    comparisons.add(addressOf(__builtin_return_address(0)), first, second,
                    width);
}

[[gnu::no_caller_saved_registers, gnu::flatten]] void
compareCases(std::uint64_t value, Address cases) {
  if (tracesComparisons != 0)
    comparisons.add(cases, value, cases, 0);
}

const std::array hooks = {
    Hook{imports::compare, addressOf(compare)},
    Hook{imports::compareCases, addressOf(compareCases)},
};

} // namespace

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
