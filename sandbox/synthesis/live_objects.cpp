#include "sandbox/synthesis/live_objects.h"

#include "sandbox/memory/heap.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <cstring>
#include <sys/mman.h>

namespace invivo::sandbox {
namespace {

using namespace synthesis;
using Link = ObjectType::Link;
using Source = LiveObject::Source;

/// Stored inputs depend on these two.
constexpr std::size_t mostReached = 128;
constexpr std::uint32_t mostElements = 16;

bool isLiveMemory(Address start, std::uint64_t size) {
  const AddressRange range = {start, start + std::max<std::uint64_t>(size, 1)};
  if (start < pageSize || range.end < start)
    return false;
  if (const auto block = heap.findNear(start)) {
    if (block->isFreed || start < block->range.begin ||
        range.end > block->range.end || !heap.isAllReadable())
      return false;
    if (!block->captured)
      return findPoison(start, range.size()) == 0;
  }
  const PageJournal::Region *region = journal.regionAt(start);
  return region && region->isGuests && (region->protection & PROT_READ) &&
         range.end <= region->range.end &&
         journal.firstSurrendered(range) == range.end &&
         !(guestStack.contains(start) && start < entryStackPointer) &&
         findPoison(start, range.size()) == 0;
}

Address readWord(Address at) {
  Address word = 0;
  std::memcpy(&word, pointerAt(at), sizeof word);
  return word;
}

Address readIfLive(Address at) {
  return isLiveMemory(at, sizeof(Address)) ? readWord(at) : 0;
}

/// A variable or a member that nothing has set up.
bool isBlank(Address start, std::uint64_t size) {
  return std::all_of(pointerAt(start), pointerAt(start + size),
                     std::logical_not());
}

/// By any word that looks like a pointer. True also if the search is too long.
bool leadsTo(AddressRange start, Address target) {
  constexpr std::size_t mostBlocks = 256;
  constexpr std::uint64_t mostBytes = 4096;
  std::vector<AddressRange> blocks = {start};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const AddressRange range = blocks[i];
    if (range.contains(target))
      return true;
    if (!isLiveMemory(range.begin, range.size()))
      continue;
    for (Address at = alignUp(range.begin, 8);
         at + 8 <= std::min(range.end, range.begin + mostBytes); at += 8) {
      const Address word = readWord(at);
      const auto block = word < pageSize ? std::nullopt : heap.findNear(word);
      if (block && !block->isFreed && block->range.contains(word) &&
          std::ranges::count(blocks, block->range.begin,
                             &AddressRange::begin) == 0)
        blocks.push_back(block->range);
    }
    if (blocks.size() > mostBlocks)
      return true;
  }
  return false;
}

bool startsBlock(Address address) {
  const auto block = heap.findNear(address);
  return block && block->range.begin == address;
}

} // namespace

LiveObjects::LiveObjects(const Drivers &drivers,
                         std::vector<LiveObject> &objects)
    : drivers(drivers), objects(objects),
      reachable(findReachableTypes(drivers.types)),
      isUseful(drivers.types.size()) {
  std::vector<bool> isTaken(drivers.types.size());
  for (const Driver &driver : drivers.all)
    for (const Argument &argument : driver.arguments)
      if (argument.type != none)
        isTaken[argument.type] = true;
  for (std::uint32_t type = 0; type < drivers.types.size(); ++type) {
    if (const Address table = drivers.types[type].virtualTable)
      byVirtualTable.emplace(table, type);
    for (std::uint32_t other = 0; other < isTaken.size(); ++other)
      if (isTaken[other] && reachable[type][other])
        isUseful[type] = true;
  }
}

/// It gets the class that it really has.
bool LiveObjects::makeLive(LiveObject &object) const {
  if (!isLiveMemory(object.address, drivers.types[object.type].size))
    return false;
  if (byVirtualTable.empty() || drivers.types[object.type].size < 8)
    return true;
  const auto real = byVirtualTable.find(readWord(object.address));
  if (real == byVirtualTable.end() || real->second == object.type ||
      offsetOfBase(drivers.types, real->second, object.type) != 0)
    return true;
  object.type = real->second;
  return isLiveMemory(object.address, drivers.types[object.type].size);
}

std::uint32_t LiveObjects::append(const LiveObject &object) {
  objects.push_back(object);
  State &state = states.emplace_back();
  if (drivers.types[object.type].virtualTable != 0)
    state.virtualTable = readIfLive(object.address);
  return objects.size() - 1;
}

void LiveObjects::start(bool followsCapturedCall, Address capturedResult) {
  objects.clear();
  states.clear();
  const auto otherTime =
      followsCapturedCall ? Root::Time::Before : Root::Time::After;
  for (std::uint32_t i = 0; i < drivers.roots.size(); ++i) {
    const Root &root = drivers.roots[i];
    if (root.time == otherTime || !isUseful[root.type])
      continue;
    LiveObject object{root.kind == Root::Kind::Result ? capturedResult
                      : root.isIndirect               ? readIfLive(root.address)
                                                      : root.address,
                      root.type, Source::Root, i};
    if (makeLive(object) &&
        (root.kind != Root::Kind::Global || root.isIndirect ||
         !isBlank(object.address, drivers.types[root.type].size)))
      append(object);
  }
}

std::uint32_t LiveObjects::add(LiveObject object,
                               std::span<const std::uint32_t> holders) {
  if (!makeLive(object) || isRetiredAt(object.address))
    return none;
  const std::uint32_t index = append(object);
  states[index].holders.assign(holders.begin(), holders.end());
  // The new object may hold the call's other objects, as a reader holds its
  // source.
  if (startsBlock(object.address))
    for (const std::uint32_t holder : holders)
      states[holder].holders.push_back(index);
  return index;
}

bool LiveObjects::isLive(std::uint32_t index) const {
  const LiveObject &object = objects[index];
  // A pool frees nothing, but the destructor has changed the table.
  return isLiveMemory(object.address, drivers.types[object.type].size) &&
         (states[index].virtualTable == 0 ||
          states[index].virtualTable == readWord(object.address));
}

bool LiveObjects::isRetiredAt(Address address) const {
  for (std::size_t i = 0; i < objects.size(); ++i)
    if (states[i].isRetired && objects[i].address == address)
      return true;
  return false;
}

/// What came of an object may refer to it, and so goes with it.
bool LiveObjects::isUsable(std::uint32_t index) const {
  for (std::uint32_t at = index; at != none; at = objects[at].parent)
    if (isRetiredAt(objects[at].address) || !isLive(at))
      return false;
  return true;
}

bool LiveObjects::isAncestor(Address address, std::uint32_t object) const {
  for (; object != none; object = objects[object].parent)
    if (objects[object].address == address)
      return true;
  return false;
}

bool LiveObjects::isHeld(std::uint32_t index) const {
  const LiveObject &object = objects[index];
  if (object.source == Source::Link ||
      (object.source == Source::Root &&
       drivers.roots[object.index].kind == Root::Kind::Global))
    return true;
  const auto rangeOf = [&](std::uint32_t holder) {
    const Address start = objects[holder].address;
    const auto block = heap.findNear(start);
    return block && block->range.begin == start
               ? block->range
               : AddressRange{start,
                              start + drivers.types[objects[holder].type].size};
  };
  // Two calls may have given the same object.
  for (std::size_t i = 0; i < objects.size(); ++i)
    if (objects[i].address == object.address)
      for (const std::uint32_t holder : states[i].holders)
        if (objects[holder].address != object.address && isLive(holder) &&
            leadsTo(rangeOf(holder), object.address))
          return true;
  return false;
}

void LiveObjects::followLinks(std::uint32_t index, std::uint32_t wanted) {
  const LiveObject from = reached[index];
  const std::vector<Link> &links = drivers.types[from.type].links;
  for (std::uint32_t i = 0; i < links.size(); ++i) {
    const Link &link = links[i];
    if (!reachable[link.type][wanted])
      continue;
    const auto reach = [&](Address address, std::uint32_t element) {
      LiveObject next{address, link.type, Source::Link, i, element, index};
      const bool isBase = link.kind == Link::Kind::Base;
      if (address == 0 || reached.size() >= mostReached ||
          !(isBase || makeLive(next)))
        return false;
      const auto isSame = [&](const LiveObject &known) {
        return known.address == address &&
               (known.type == next.type ||
                link.kind <= Link::Kind::PointerArray);
      };
      if (std::ranges::none_of(reached, isSame) && !isRetiredAt(address) &&
          !(link.kind == Link::Kind::Part &&
            isBlank(address, drivers.types[link.type].size)))
        reached.push_back(next);
      return true;
    };
    const Address field = from.address + link.offset;
    if (link.kind >= Link::Kind::Part) {
      reach(field, 0);
    } else if (link.kind == Link::Kind::Pointer) {
      reach(readWord(field), 0);
    } else {
      const Address array = readWord(field);
      for (std::uint32_t element = 0;
           element < mostElements &&
           reach(readIfLive(array + element * sizeof(Address)), element);)
        ++element;
    }
  }
}

std::uint32_t LiveObjects::adoptReached(std::uint32_t index) {
  LiveObject object = reached[index];
  if (object.source != Source::Link)
    return object.parent;
  object.parent = adoptReached(object.parent);
  return append(object);
}

std::uint32_t LiveObjects::choose(const Argument &argument, std::uint8_t choice,
                                  std::span<const std::uint32_t> others) {
  // A function may well release a part of its first object.
  const bool isConsumed = argument.fate == Fate::TakenOver ||
                          (argument.fate == Fate::Released && others.empty());
  reached.clear();
  found.clear();
  for (std::uint32_t i = objects.size(); i-- > 0;) {
    LiveObject start = objects[i];
    const auto isSame = [&](const LiveObject &known) {
      return known.address == start.address && known.type == start.type;
    };
    if (start.source == Source::Link || !reachable[start.type][argument.type] ||
        std::ranges::any_of(reached, isSame) || !isUsable(i))
      continue;
    start.parent = i;
    reached.push_back(start);
  }
  const auto suits = [&](const LiveObject &object) {
    if (!offsetOfBase(drivers.types, object.type, argument.type) ||
        (object.source == Source::Link &&
         drivers.types[reached[object.parent].type].links[object.index].kind ==
             Link::Kind::Base))
      return false;
    // It would end up within itself.
    if (argument.fate != Fate::Stays &&
        std::ranges::any_of(others, [&](std::uint32_t other) {
          return isAncestor(object.address, other);
        }))
      return false;
    return !isConsumed || !isHeld(object.parent);
  };
  for (std::uint32_t i = 0, followed = 0; found.size() <= choice; ++i) {
    while (i == reached.size() && followed < i && !isConsumed)
      followLinks(followed++, argument.type);
    if (i == reached.size())
      break;
    if (suits(reached[i]))
      found.push_back(i);
  }
  return found.empty() ? none : adoptReached(found[choice % found.size()]);
}

Address LiveObjects::addressAs(std::uint32_t object, std::uint32_t type) const {
  return objects[object].address +
         offsetOfBase(drivers.types, objects[object].type, type).value_or(0);
}

bool LiveObjects::noteUse(std::uint32_t object, Fate fate,
                          std::uint32_t first) {
  if (object != first)
    states[object].holders.push_back(first);
  states[object].isRetired |= fate != Fate::Stays;
  return fate >= Fate::TakenOver || isLive(object) || !isHeld(object);
}

} // namespace invivo::sandbox
