// AddressSanitizer's shadow memory: a byte for every 8, which is 0 if all may
// be used, 1 to 7 if that many may, or else says why none may.
//
// Shadow is only mapped for the guest's memory. A wild access from checked code
// therefore faults on its check, before it can reach the runner's memory.
#pragma once

#include "capture/image/shadow_range.h"

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {

inline constexpr std::uint64_t shadowGranule = 8;

enum class Poison : std::uint8_t {
  /// See synthesis/invented.h.
  Invented = 0xac,
  AllocaLeft = 0xca,
  AllocaRight = 0xcb,
  StackLeft = 0xf1,
  StackMiddle = 0xf2,
  StackRight = 0xf3,
  StackAfterReturn = 0xf5,
  ByHand = 0xf7,
  StackOutOfScope = 0xf8,
  GlobalPadding = 0xf9,
  HeapRedZone = 0xfa,
  Freed = 0xfd,
};

inline std::uint8_t *shadowOf(Address address) {
  return pointerAt(address / shadowGranule + shadowRange.begin);
}
constexpr Address addressOfShadow(Address shadow) {
  return (shadow - shadowRange.begin) * shadowGranule;
}

inline AddressRange shadowPagesOf(AddressRange range) {
  return {alignDown(addressOf(shadowOf(range.begin)), pageSize),
          alignUp(addressOf(shadowOf(range.end - 1)) + 1, pageSize)};
}

/// These four make system calls. The first returns an errno or 0, and may be
/// repeated.
int reserveShadow();
bool enableShadowLazily(AddressRange range);
bool enableShadow(AddressRange range);
/// As unpoison, but gives the pages back.
void discardShadow(AddressRange range);

/// Most objects are small, and a call of memset would cost more than the work.
inline void fillShadow(std::uint8_t *shadow, std::uint64_t count,
                       std::uint8_t value) {
  const std::uint64_t word = 0x0101'0101'0101'0101ULL * value;
  if (count > 16) {
    std::memset(shadow, value, count);
  } else if (count >= 8) {
    __builtin_memcpy(shadow, &word, 8);
    __builtin_memcpy(shadow + count - 8, &word, 8);
  } else if (count >= 4) {
    __builtin_memcpy(shadow, &word, 4);
    __builtin_memcpy(shadow + count - 4, &word, 4);
  } else if (count > 0) {
    shadow[0] = shadow[count / 2] = shadow[count - 1] = value;
  }
}

/// `range` ends on a granule. The bytes before it in its first one stay usable.
inline void poison(AddressRange range, Poison reason) {
  if (range.begin >= range.end)
    return;
  if (const std::uint64_t usable = range.begin % shadowGranule)
    *shadowOf(range.begin) = usable;
  std::uint8_t *first = shadowOf(alignUp(range.begin, shadowGranule));
  fillShadow(first, std::max(shadowOf(range.end), first) - first,
             static_cast<std::uint8_t>(reason));
}

/// `range` starts on a granule. The rest of its last one becomes unusable.
inline void unpoison(AddressRange range) {
  fillShadow(shadowOf(range.begin), range.size() / shadowGranule, 0);
  if (const std::uint64_t usable = range.size() % shadowGranule)
    *shadowOf(range.end) = usable;
}

/// For any range. Only the tail of a granule can be unusable, so these may
/// leave more usable than was asked, but never less.
void poisonByHand(AddressRange range);
void unpoisonByHand(AddressRange range);

/// True only if all of a short range may be used, and with few branches.
inline bool isShortAndUsable(Address start, std::uint64_t size) {
  if (size - 1 >= 2 * shadowGranule)
    return false;
  const Address last = start + size - 1;
  const std::uint8_t *first = shadowOf(start);
  const std::ptrdiff_t others = shadowOf(last) - first;
  const int before = (first[0] | first[others / 2]) * others;
  const std::uint8_t tail = first[others];
  return before == 0 &&
         (tail == 0 || (tail < shadowGranule && last % shadowGranule < tail));
}

/// Why a byte may not be used.
Poison poisonAt(Address address);

/// The first byte of the range that may not be used, or 0.
Address findPoison(Address start, std::uint64_t size);

} // namespace invivo::sandbox
