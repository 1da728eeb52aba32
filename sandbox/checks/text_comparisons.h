// What a traced execution has given to memcmp, strcmp and their like: a fair
// sample of the unequal pairs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace invivo::sandbox {

class TextComparisonLog {
public:
  static constexpr std::size_t longestText = 32;

  struct Text {
    std::string_view view() const { return {bytes.data(), size}; }

    std::array<char, longestText> bytes{};
    std::size_t size = 0;
  };
  using Pair = std::array<Text, 2>;

  void restart() { calls = 0; }
  void add(std::string_view first, std::string_view second) {
    state = state * 0x5851'f42d'4c95'7f2dULL + 1;
    const std::uint64_t slot =
        calls < kept.size() ? calls : (state >> 32) % (calls + 1);
    ++calls;
    if (slot < kept.size())
      kept[slot] = {shorten(first), shorten(second)};
  }

  std::span<const Pair> pairs() const {
    return {kept.data(), std::min(calls, kept.size())};
  }

private:
  static Text shorten(std::string_view whole) {
    Text text{.size = std::min(whole.size(), longestText)};
    std::copy_n(whole.begin(), text.size, text.bytes.begin());
    return text;
  }

  std::array<Pair, 8> kept{};
  std::uint64_t calls = 0;
  std::uint64_t state = 0;
};

inline constinit TextComparisonLog textComparisons;

} // namespace invivo::sandbox
