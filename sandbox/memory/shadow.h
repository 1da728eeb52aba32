// AddressSanitizer's shadow memory: a byte for every 8, which is 0 if all may
// be used, 1 to 7 if that many may, or else says why none may.
//
// Shadow is only mapped for the guest's memory. A wild access from checked code
// therefore faults on its check, before it can reach the runner's memory.
#pragma once

#include "capture/image/shadow_range.h"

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

/// `range` ends on a granule. The bytes before it in its first one stay usable.
void poison(AddressRange range, Poison reason);
/// `range` starts on a granule. The rest of its last one becomes unusable.
void unpoison(AddressRange range);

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
