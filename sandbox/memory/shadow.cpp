#include "sandbox/memory/shadow.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/memory/lazy_areas.h"

#include <sys/mman.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

std::uint64_t usableBytes(Address granule) {
  const std::uint8_t value = *shadowOf(granule);
  return value == 0 ? shadowGranule : value < shadowGranule ? value : 0;
}

} // namespace

int reserveShadow() {
  static constinit long result = 0;
  if (result == 0)
    result = rawSyscall(
        SYS_mmap, shadowRange.begin, shadowRange.size(), PROT_NONE,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
        0);
  return result < 0 ? static_cast<int>(-result) : 0;
}

bool enableShadowLazily(AddressRange range) {
  return addLazyArea(shadowPagesOf(range));
}

bool enableShadow(AddressRange range) {
  const AddressRange pages = shadowPagesOf(range);
  return rawSyscall(SYS_mprotect, pages.begin, pages.size(),
                    PROT_READ | PROT_WRITE) == 0;
}

void discardShadow(AddressRange range) {
  const AddressRange pages = shadowPagesOf(range);
  rawSyscall(SYS_madvise, pages.begin, pages.size(), MADV_DONTNEED);
}

void poisonByHand(AddressRange range) {
  const Address first = alignDown(range.begin, shadowGranule);
  Address end = alignDown(range.end, shadowGranule);
  if (end < range.end && end + usableBytes(end) <= range.end &&
      usableBytes(end) > 0)
    end += shadowGranule;
  const bool startsUnusable = first + usableBytes(first) <= range.begin;
  poison({startsUnusable && first < range.begin ? first + shadowGranule
                                                : range.begin,
          end},
         Poison::ByHand);
}

void unpoisonByHand(AddressRange range) {
  if (range.size() == 0)
    return;
  const Address last = alignDown(range.end, shadowGranule);
  const bool endsUsable =
      last == range.end || last + usableBytes(last) >= range.end;
  unpoison(
      {alignDown(range.begin, shadowGranule), endsUsable ? last : range.end});
}

Poison poisonAt(Address address) {
  const std::uint8_t *shadow = shadowOf(address);
  // A granule that is partly usable ends an object; the next says which kind.
  const std::uint8_t value = *shadow < shadowGranule ? shadow[1] : *shadow;
  // Only manual poisoning leaves one with no red zone after it.
  return value < shadowGranule ? Poison::ByHand : static_cast<Poison>(value);
}

Address findPoison(Address start, std::uint64_t size) {
  if (size == 0)
    return 0;
  const Address last = start + size - 1;
  const std::uint8_t *shadow = shadowOf(start);
  const std::uint8_t *lastShadow = shadowOf(last);
  for (std::uint64_t word = 0; lastShadow - shadow >= 8; shadow += 8) {
    __builtin_memcpy(&word, shadow, sizeof word);
    if (word != 0)
      break;
  }
  while (shadow < lastShadow && *shadow == 0)
    ++shadow;
  if (*shadow == 0)
    return 0;
  const Address bad = addressOfShadow(addressOf(shadow)) +
                      (*shadow < shadowGranule ? *shadow : 0);
  return bad > last ? 0 : std::max(bad, start);
}

} // namespace invivo::sandbox
