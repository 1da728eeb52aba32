#include "sandbox/checks/containers.h"

#include "jit/code/linked_code.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/guest/variations.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/shadow.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

/// After the elements, and for a deque also before them.
using SpareRoom = std::array<AddressRange, 2>;

SpareRoom afterText(Address start, std::uint64_t length,
                    std::uint64_t capacity) {
  // The terminator may be read.
  return {{{start + length + 1, start + capacity + 1}}};
}

/// It has a table of blocks, then the position of its first element, and its
/// size.
SpareRoom roomOfLlvmDeque(const Address *words, std::uint64_t elementSize) {
  const std::span blocks(pointerAt<const Address>(words[1]),
                         pointerAt<const Address>(words[2]));
  if (elementSize == 0)
    return {};
  const std::uint64_t perBlock = elementSize < 256 ? 4096 / elementSize : 16;
  const auto blockAt = [&](std::uint64_t index, bool isAfter) -> AddressRange {
    if (index / perBlock >= blocks.size())
      return {};
    const Address start = blocks[index / perBlock];
    const Address element = start + index % perBlock * elementSize;
    return isAfter ? AddressRange{element, start + perBlock * elementSize}
                   : AddressRange{start, element};
  };
  return {blockAt(words[4] + words[5], true), blockAt(words[4], false)};
}

SpareRoom findSpareRoom(BoundsTraits traits, Address container) {
  const auto *words = pointerAt<const Address>(container);
  switch (traits.container) {
  case ContainerKind::Vector:
    return {{{words[1], words[2]}}};
  case ContainerKind::GnuString:
    return afterText(words[0], words[1],
                     words[0] == addressOf(&words[2]) ? 15 : words[2]);
  case ContainerKind::LlvmString:
    // The lowest bit says whether the text is outside the object.
    return words[0] & 1 ? afterText(words[2], words[1], words[0] - 2)
                        : afterText(container + 1, (words[0] & 0xff) / 2, 22);
  case ContainerKind::GnuDeque:
    // Two iterators, each with its position and then its block's bounds.
    return {{{words[6], words[8]}, {words[3], words[2]}}};
  case ContainerKind::LlvmDeque:
    return roomOfLlvmDeque(words, traits.size);
  }
  return {};
}

const char *nameOf(ContainerKind container) {
  return container == ContainerKind::Vector       ? "std::vector"
         : container <= ContainerKind::LlvmString ? "std::string"
                                                  : "std::deque";
}

struct Watched {
  Address container = 0;
  Address place = 0;
  BoundsTraits traits{};
  /// As it was, so that most accesses need no look at the container.
  SpareRoom room{};
};

constinit std::array<Watched, 16> watched;
/// An exception can leave it raised, which only ends these checks.
constinit std::uint64_t changesUnderWay = 0;

std::span<Watched> allWatched() {
  return std::span(watched).first(std::min(watchedCount, watched.size()));
}

bool reachesInto(AddressRange range, AddressRange room) {
  return range.begin < range.end && room.begin < room.end &&
         range.overlaps(room);
}

void beginChange(BoundsTraits /*traits*/, Address container) {
  ++changesUnderWay;
  for (Watched &one : allWatched())
    if (one.container == container)
      one = {};
}

void endChange() { changesUnderWay -= changesUnderWay > 0 ? 1 : 0; }

void watchContainer(BoundsTraits traits, Address container) {
  if (!inspects)
    return;
  const auto known =
      std::ranges::find(allWatched(), container, &Watched::container);
  Watched &entry = known != allWatched().end()
                       ? *known
                       : watched[watchedCount++ % watched.size()];
  if (entry.container == container && traits.size == 0)
    traits = entry.traits;
  entry = {container, addressOf(__builtin_return_address(0)), traits,
           findSpareRoom(traits, container)};
}

const std::array containers = {
    Hook{imports::beginChange, addressOf(beginChange)},
    Hook{imports::endChange, addressOf(endChange)},
    Hook{imports::watchContainer, addressOf(watchContainer)}};

} // namespace

void checkContainer(Address place, BoundsTraits traits, Address container,
                    AddressRange range, Access access) {
  const auto [after, before] = findSpareRoom(traits, container);
  const bool isAfter = reachesInto(range, after);
  // An element's constructor may read what it has built.
  if (changesUnderWay > 0 || !(isAfter || reachesInto(range, before)))
    return;
  variations.stopTracing();
  noteFault(place, {.kind = Fault::OutOfBounds,
                    .address = isAfter ? std::max(range.begin, after.begin) -
                                             after.begin
                                       : range.begin - before.end,
                    .size = range.size(),
                    .access = access,
                    .operation = static_cast<char>(Overrun::Container),
                    .name = nameOf(traits.container)});
}

void checkWatchedContainers(AddressRange range, Access access) {
  // The host's live frames change containers unseen.
  if (changesUnderWay > 0 || continuation.hasLeftCall)
    return;
  for (const Watched &one : allWatched())
    if (reachesInto(range, one.room[0]) || reachesInto(range, one.room[1]))
      if (const auto holder = heap.findNear(one.container);
          !(holder && holder->isFreed) && findPoison(one.container, 1) == 0)
        checkContainer(one.place, one.traits, one.container, range, access);
}

void forgetContainers() {
  std::ranges::fill(allWatched(), Watched());
  watchedCount = changesUnderWay = 0;
}

std::span<const Hook> containerHooks() { return containers; }

} // namespace invivo::sandbox
