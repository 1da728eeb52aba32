#include "sandbox/fuzzer/guided_mutator.h"

#include "sandbox/checks/comparisons.h"
#include "sandbox/checks/text_comparisons.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

// NOLINTBEGIN(*-reserved-*,readability-identifier-naming)
extern "C" {
std::size_t LLVMFuzzerMutate(std::uint8_t *data, std::size_t size,
                             std::size_t room);
void __sanitizer_cov_trace_cmp4(std::uint32_t first, std::uint32_t second);
void __sanitizer_cov_trace_cmp8(std::uint64_t first, std::uint64_t second);
}
// NOLINTEND(*-reserved-*,readability-identifier-naming)

namespace invivo::sandbox {
namespace {

/// One execution in this many is traced. The period doubles each time that so
/// many traces have passed without a new input.
constexpr unsigned shortestTracingPeriod = 8;
constexpr unsigned mostDoublings = 3;
constexpr std::uint64_t tracesBeforeDoubling = 4096;
/// It also grows with the last trace, to keep to this many comparisons.
constexpr std::uint64_t callsForEachExecution = 100;
constexpr std::uint64_t longestTracingPeriod = 256;
/// One mutation in this many uses the automatic dictionary.
constexpr unsigned wordPeriod = 16;

/// A switch stands for a comparison with any one of its cases.
Comparison chooseComparison(std::minstd_rand &random) {
  Comparison chosen = comparisons[random() % comparisons.size()];
  if (chosen.width == 0) {
    const auto *cases = pointerAt<const std::uint64_t>(chosen.second);
    chosen.width = cases[1];
    chosen.second = cases[2 + random() % cases[0]];
  }
  return chosen;
}

/// The fewest bytes that hold the number, whether it is signed or not.
std::size_t widthOf(std::uint64_t number, std::size_t width) {
  const unsigned spare = 64 - 8 * width;
  const auto extended = static_cast<std::int64_t>(number << spare) >> spare;
  const unsigned bits = extended < 0
                            ? std::bit_width<std::uint64_t>(~extended) + 1
                            : std::bit_width(number);
  return std::bit_ceil((bits + 7) / 8);
}

std::uint64_t reversed(std::uint64_t number, std::size_t width) {
  return __builtin_bswap64(number) >> (64 - 8 * width);
}

/// The first place from `start` on, going round.
std::uint8_t *find(std::span<std::uint8_t> input, std::size_t start,
                   const void *bytes, std::size_t width) {
  void *found = memmem(&input[start], input.size() - start, bytes, width);
  return static_cast<std::uint8_t *>(
      found ? found
            : memmem(input.data(), std::min(start + width - 1, input.size()),
                     bytes, width));
}

} // namespace

void GuidedMutator::prepareExecution() {
  const auto doublings = std::min<std::uint64_t>(
      fruitlessTraces / tracesBeforeDoubling, mostDoublings);
  const std::uint64_t period = std::clamp<std::uint64_t>(
      comparisons.callCount() / callsForEachExecution,
      shortestTracingPeriod << doublings, longestTracingPeriod);
  hasFreshLog = random() % period == 0;
  tracesComparisons = hasFreshLog ? 1 : 0;
  if (!hasFreshLog)
    return;
  ++fruitlessTraces;
  textComparisons.restart();
  constexpr unsigned roundBits = 12;
  comparisons.restart(1 + random() % (1U << random() % roundBits));
}

bool GuidedMutator::replaceOperand(std::span<std::uint8_t> input) {
  constexpr unsigned attempts = 4;
  for (unsigned i = 0; i < attempts; ++i) {
    auto [present, wanted, count, fullWidth] = chooseComparison(random);
    // libFuzzer tries its own table on other inputs, and at any place.
    if (fullWidth == 8)
      __sanitizer_cov_trace_cmp8(present, wanted);
    else
      __sanitizer_cov_trace_cmp4(present, wanted);
    // A constant is the second.
    if (random() % 4 == 0)
      std::swap(present, wanted);
    std::size_t width =
        std::max(widthOf(present, fullWidth), widthOf(wanted, fullWidth));
    // A longer pattern is less likely to be found by chance.
    width = std::min<std::size_t>(width << random() % 3, fullWidth);
    // For < and >.
    if (random() % 4 == 0)
      wanted += random() % 2 == 0 ? 1 : -1;
    const bool startsReversed = random() % 2 == 0;
    for (const bool isReversed : {startsReversed, !startsReversed})
      if (const std::uint64_t sought =
              isReversed ? reversed(present, width) : present;
          void *found = find(input, random() % input.size(), &sought, width)) {
        wanted = isReversed ? reversed(wanted, width) : wanted;
        std::memcpy(found, &wanted, width);
        return true;
      }
  }
  return false;
}

std::size_t GuidedMutator::replaceText(std::span<std::uint8_t> buffer,
                                       std::size_t size) {
  const auto pairs = textComparisons.pairs();
  if (pairs.empty())
    return 0;
  const TextComparisonLog::Pair &pair = pairs[random() % pairs.size()];
  const std::size_t side = random() % 2;
  for (const std::size_t one : {side, 1 - side}) {
    const std::string_view present = pair[one].view();
    const std::string_view wanted = pair[1 - one].view();
    std::uint8_t *found = present.empty()
                              ? nullptr
                              : find(buffer.first(size), random() % size,
                                     present.data(), present.size());
    if (!found || size - present.size() + wanted.size() > buffer.size())
      continue;
    const std::size_t rest = size - (found - buffer.data()) - present.size();
    std::memmove(found + wanted.size(), found + present.size(), rest);
    std::ranges::copy(wanted, found);
    return size - present.size() + wanted.size();
  }
  return 0;
}

std::size_t GuidedMutator::addWord(std::span<std::uint8_t> buffer,
                                   std::size_t size) {
  const std::string &word = words[random() % words.size()];
  const std::size_t at = random() % (size + 1);
  if (at + word.size() > buffer.size())
    return 0;
  if (random() % 2 == 0 && size + word.size() <= buffer.size()) {
    std::memmove(&buffer[at] + word.size(), &buffer[at], size - at);
    size += word.size();
  }
  std::ranges::copy(word, &buffer[at]);
  return std::max(size, at + word.size());
}

std::size_t GuidedMutator::mutate(std::span<std::uint8_t> buffer,
                                  std::size_t size) {
  // libFuzzer mostly goes on from the input that it has just run.
  if (std::exchange(hasFreshLog, false) && size > 0) {
    if (comparisons.size() == 0 || random() % 3 == 0)
      if (const std::size_t changed = replaceText(buffer, size))
        return changed;
    if (comparisons.size() > 0 && replaceOperand(buffer.first(size)))
      return size;
  }
  if (!words.empty() && random() % wordPeriod == 0)
    if (const std::size_t grown = addWord(buffer, size))
      return grown;
  return LLVMFuzzerMutate(buffer.data(), size, buffer.size());
}

} // namespace invivo::sandbox
