#include "sandbox/coverage/spent_counters.h"
#include "test/support/catch.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::sandbox {

TEST_CASE("a counter becomes a flag once it has had every range of counts") {
  auto *code = static_cast<std::uint8_t *>(
      mmap(nullptr, 2 * pageSize, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::uint8_t *counts = code + pageSize;
  // `addb $1` for the first two counters, and `ret`.
  constexpr std::string_view text(
      "\x80\x05\xf9\x0f\0\0\1\x80\x05\xf3\x0f\0\0\1\xc3", 15);
  std::ranges::copy(text, code);
  REQUIRE(mprotect(code, pageSize, PROT_READ | PROT_EXEC) == 0);
  const AddressRange counters = {addressOf(counts), addressOf(counts + 8)};
  Novelty novelty({counters});
  SpentCounters spent(
      {{{addressOf(code), addressOf(code + text.size())}, counters}}, novelty);
  const auto run = [&](int rounds) {
    std::memset(counts, 0, counters.size());
    while (rounds-- > 0)
      pointerAt<void()>(addressOf(code))();
  };
  for (const int rounds : {1, 2, 3, 4, 8, 16, 32, 128}) {
    spent.retire();
    run(rounds);
    CHECK(counts[0] == rounds);
    counts[1] = 1;
    novelty.note();
  }
  spent.retire();
  run(5);
  CHECK(counts[0] == 1);
  CHECK(counts[1] == 5);
  munmap(code, 2 * pageSize);
}

} // namespace invivo::sandbox
