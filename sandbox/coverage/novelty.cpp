#include "sandbox/coverage/novelty.h"

#include <tmmintrin.h>

#include <cstring>

namespace invivo::sandbox {
namespace {

// NOLINTBEGIN(portability-simd-intrinsics): invivo is for x86-64 alone.

/// The bits for 1, 2, 3, 4-7, 8-15, 16-31, 32-127 and 128-255. Every processor
/// with FSGSBASE has SSSE3.
[[gnu::target("ssse3")]] __m128i rangesOf(__m128i counts) {
  const __m128i ofLow =
      _mm_setr_epi8(0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16);
  const __m128i ofHigh =
      _mm_setr_epi8(0, 32, 64, 64, 64, 64, 64, 64, -128, -128, -128, -128, -128,
                    -128, -128, -128);
  const __m128i nibble = _mm_set1_epi8(15);
  return _mm_max_epu8(
      _mm_shuffle_epi8(ofLow, counts & nibble),
      _mm_shuffle_epi8(ofHigh, _mm_srli_epi16(counts, 4) & nibble));
}

/// Returns the bits that it has added.
template <std::size_t Size>
[[gnu::target("ssse3")]] __m128i merge(Address counts, std::uint8_t *seen) {
  __m128i now{};
  __m128i before{};
  std::memcpy(&now, pointerAt(counts), Size);
  std::memcpy(&before, seen, Size);
  const __m128i after = before | rangesOf(now);
  std::memcpy(seen, &after, Size);
  return after ^ before;
}

// NOLINTEND(portability-simd-intrinsics)

[[gnu::target("ssse3")]] bool mergeAll(const std::vector<AddressRange> &all,
                                       std::uint8_t *seen) {
  __m128i added{};
  for (const AddressRange counters : all) {
    Address at = counters.begin;
    for (; at + 16 <= counters.end; at += 16, seen += 16)
      added |= merge<16>(at, seen);
    for (; at < counters.end; at += 8, seen += 8)
      added |= merge<8>(at, seen);
  }
  return (added[0] | added[1]) != 0;
}

} // namespace

Novelty::Novelty(std::vector<AddressRange> counters)
    : ranges(std::move(counters)) {
  for (const AddressRange range : ranges)
    seen.resize(seen.size() + range.size());
}

bool Novelty::hasNewEdge() const {
  const std::uint8_t *before = seen.data();
  std::uint8_t isNew = 0;
  for (const AddressRange range : ranges) {
    const std::uint8_t *counts = pointerAt(range.begin);
    // With no branch, so that it is vectorised.
    for (std::size_t i = 0; i < range.size(); ++i)
      isNew |= counts[i] & -static_cast<std::uint8_t>(before[i] == 0);
    before += range.size();
  }
  return isNew != 0;
}

const std::uint8_t *Novelty::rangesSeenBy(Address counter) const {
  const std::uint8_t *first = seen.data();
  for (const AddressRange range : ranges) {
    if (range.contains(counter))
      return first + (counter - range.begin);
    first += range.size();
  }
  return nullptr;
}

bool Novelty::note() { return mergeAll(ranges, seen.data()); }

} // namespace invivo::sandbox
