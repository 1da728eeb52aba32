// Chunk sizes, for the runtime's allocator and the sandbox's: steps of 16 up to
// 256, then four steps to each doubling.
#pragma once

#include "typesys/support/address.h"

#include <algorithm>
#include <bit>

namespace invivo {

constexpr std::uint64_t roundToSizeClass(std::uint64_t size) {
  return alignUp(size, size <= 256 ? 16 : std::bit_floor(size - 1) / 4);
}

constexpr std::uint64_t sizeClassOf(std::uint64_t size) {
  if (size <= 256)
    return (size + 15) / 16;
  const std::uint64_t exponent = std::bit_width(size - 1) - 1;
  return 17 + 4 * (exponent - 8) + ((size - 1) >> (exponent - 2) & 3);
}
static_assert(sizeClassOf(256) == 16 && sizeClassOf(257) == 17 &&
              sizeClassOf(320) == 17 && sizeClassOf(513) == 21 &&
              roundToSizeClass(257) == 320 && roundToSizeClass(512) == 512);

/// Larger objects are overrun by larger strides.
constexpr std::uint64_t redZoneFor(std::uint64_t size) {
  return std::clamp<std::uint64_t>(size / 8, 32, 2048);
}

} // namespace invivo
