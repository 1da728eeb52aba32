#include "sandbox/checks/waypoint_records.h"

#include "sandbox/guest/control.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/shadow.h"

#include <atomic>
#include <bit>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t mostComparedBytes = 256;

constinit Word discarded = 0;

/// The timer can end the execution between any two stores.
void fence() { std::atomic_signal_fence(std::memory_order_seq_cst); }

std::uint32_t &entryFor(std::uint64_t domain, Word number) {
  auto &table = numberedKeys.table;
  constexpr Word spread = 0x9e37'79b9'7f4a'7c15;
  const Word hash =
      (number ^ (number >> 32)) * spread + domain * spread * spread;
  for (std::size_t at = hash >> 40;; ++at) {
    std::uint32_t &entry = table[at % table.size()];
    if (entry == 0 || (numberedKeys.keys[entry - 1].number == number &&
                       numberedKeys.keys[entry - 1].domain == domain))
      return entry;
  }
}

Word *findNumberedKey(std::uint64_t domain, Word number, Address site,
                      const Declaration *declaration) {
  NumberedKeys &all = numberedKeys;
  if (declaration)
    all.declarations[domain] = *declaration;
  std::uint32_t &entry = entryFor(domain, number);
  if (entry == 0 && all.count == NumberedKeys::most) {
    all.overflowingDomain = domain + 1;
    return &discarded;
  }
  if (entry == 0) {
    all.keys[all.count++] = {number, 0, site,
                             static_cast<std::uint32_t>(domain)};
    fence();
    entry = all.count;
  }
  NumberedKeys::Key &key = all.keys[entry - 1];
  key.site = site;
  if (!key.isUsed) {
    all.used[all.usedCount] = entry - 1;
    fence();
    ++all.usedCount;
    fence();
    key.isUsed = true;
  }
  return &key.value;
}

/// For the byte after one that is readable. A string function stops at the
/// first difference, so its caller need not have more. Where pages differ by
/// tier, there is always poison before the end.
bool isAlsoReadable(const std::uint8_t *byte) {
  const Address at = addressOf(byte);
  return (at % pageSize != 0 || guestStack.contains(at) ||
          fakeStackArea.contains(at) || codeArea.contains(at)) &&
         isShortAndUsable(at, 1);
}

std::uint8_t lowered(std::uint8_t letter) {
  return letter >= 'A' && letter <= 'Z' ? letter | ('a' ^ 'A') : letter;
}

[[gnu::target("popcnt")]] Word countCommonBits(const std::uint8_t *first,
                                               const std::uint8_t *second,
                                               std::uint64_t limit,
                                               Compared compared) {
  const bool areStrings = compared != Compared::Bytes;
  bool hasDiffered = false;
  Word count = 0;
  for (std::size_t i = 0; i < std::min(limit, mostComparedBytes); ++i) {
    if (areStrings && hasDiffered &&
        !(isAlsoReadable(first + i) && isAlsoReadable(second + i)))
      break;
    const unsigned different = compared == Compared::StringsOfAnyCase
                                   ? lowered(first[i]) ^ lowered(second[i])
                                   : first[i] ^ second[i];
    count += 8 - __builtin_popcount(different);
    hasDiffered |= different != 0;
    if (areStrings && (first[i] == 0 || second[i] == 0))
      break;
  }
  return count;
}

const std::array hooks = {
    Hook{imports::enteredGroups, addressOf(enteredGroups.data())},
    Hook{imports::waypointState, addressOf(&waypointState)},
    Hook{imports::allocatedBytes, addressOf(&heap.allocatedBytes)},
    Hook{imports::numberedKey, addressOf(findNumberedKey)},
    Hook{imports::commonBits, addressOf(countCommonBits)},
};

} // namespace

std::span<const Hook> waypointHooks() { return hooks; }

} // namespace invivo::sandbox
