#include "sandbox/waypoints/bursts.h"

#include <utility>

namespace invivo::sandbox {

bool WaypointBursts::takeTurn() {
  // Long against libFuzzer's own series of five, which a burst cuts short.
  constexpr unsigned burstLength = 100;
  if (mutations % burstLength == 0) {
    const std::int64_t now = meter ? meter() : mutations;
    const std::int64_t spent = now - std::exchange(burstStart, now);
    if (mutations > 0)
      credit += credit >= 0 ? -spent : spent;
  }
  ++mutations;
  return credit >= 0;
}

std::optional<std::size_t>
WaypointBursts::mutate(Mutator &mutator, std::span<std::uint8_t> buffer,
                       unsigned seed) {
  constexpr unsigned greatestDepth = 4;
  if (!takeTurn())
    return std::nullopt;
  if (depthLeft == 0) {
    const std::string *chosen = choose(random);
    if (!chosen)
      return std::nullopt;
    current = *chosen;
    depthLeft = 1 + random() % greatestDepth;
  }
  --depthLeft;
  char *bytes = reinterpret_cast<char *>(buffer.data());
  isMutating = true;
  current.assign(
      bytes, mutator.mutate(buffer, current.copy(bytes, buffer.size()), seed));
  isMutating = false;
  return current.size();
}

bool WaypointBursts::flipBit(std::span<std::uint8_t> bytes) {
  constexpr unsigned flipPeriod = 3;
  if (!isMutating || bytes.empty() || random() % flipPeriod != 0)
    return false;
  const std::size_t bit = random() % (8 * bytes.size());
  bytes[bit / 8] ^= 1U << bit % 8;
  return true;
}

} // namespace invivo::sandbox
