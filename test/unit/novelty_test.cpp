#include "sandbox/coverage/novelty.h"
#include "test/support/catch.h"

#include <set>

namespace invivo::test {

TEST_CASE("a count is new once for each of libFuzzer's ranges") {
  std::array<std::uint8_t, 24> first{};
  std::array<std::uint8_t, 40> second{};
  const auto rangeOf = [](const auto &bytes) {
    return AddressRange{addressOf(bytes.data()),
                        addressOf(bytes.data()) + bytes.size()};
  };
  sandbox::Novelty novelty({rangeOf(first), rangeOf(second)});
  const std::set<int> starts = {1, 2, 3, 4, 8, 16, 32, 128};
  for (const std::span<std::uint8_t> counters :
       std::array<std::span<std::uint8_t>, 2>{first, second})
    for (std::uint8_t &counter : counters) {
      std::set<int> found;
      // Twice round, so that it ends on 0.
      for (int step = 1; step <= 512; ++step) {
        ++counter;
        if (novelty.note())
          found.insert(step);
      }
      REQUIRE(found == starts);
    }
}

} // namespace invivo::test
