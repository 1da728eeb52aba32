#include "sandbox/kernel/files/mappings.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/kernel/files/descriptors.h"
#include "sandbox/kernel/files/mapped_pages.h"
#include "sandbox/kernel/process/threads.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

/// Addresses are used once, so that a stale pointer faults.
constinit Address mappedTop = mappedArea.begin;

/// What a checkpoint has mapped, as long as all of it is mapped so.
constinit AddressRange restored{};

void noteChange(AddressRange range) {
  if (range.overlaps(restored))
    restored = {};
}

/// The part of the file that the mapping shows.
std::string_view shownBy(const GuestMapping &mapping) {
  const std::string_view content = mapping.file->content;
  return content.substr(std::min(mapping.offset, content.size()),
                        mapping.range.size());
}

/// Copies a range of offsets in the file to its shared mappings.
void showPart(const Node &file, AddressRange part) {
  for (const GuestMapping *mapping = mappings->first; mapping;
       mapping = mapping->next) {
    const Address begin = std::max(part.begin, mapping->offset);
    const Address end =
        std::min(part.end, mapping->offset + mapping->range.size());
    if (mapping->file != &file || !mapping->isShared || begin >= end)
      continue;
    const bool isWritable = mapping->protection & PROT_WRITE;
    if (!isWritable && !claim(mapping->range))
      continue;
    if (!isWritable)
      protect(mapping->range, readWrite);
    const Address base = mapping->range.begin - mapping->offset;
    fillFromFile(*mapping, {base + begin, base + end});
    if (!isWritable)
      applyProtection(*mapping);
  }
}

} // namespace

bool mapZeros(AddressRange range, int protection, int how) {
  noteChange(range);
  return rawSyscall(SYS_mmap, range.begin, range.size(), protection,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | how, -1,
                    0) > 0;
}

long protect(AddressRange range, int protection) {
  noteChange(range);
  return rawSyscall(SYS_mprotect, range.begin, range.size(), protection);
}

bool claim(AddressRange range) {
  if (range.begin >= mappedArea.begin && range.end <= mappedTop)
    return true;
  for (Address at = range.begin; at < range.end;) {
    const PageJournal::Region *region = journal.regionAt(at);
    if (!region || !region->isGuests ||
        !journal.surrender({at, std::min(range.end, region->range.end)}))
      return false;
    at = region->range.end;
  }
  return true;
}

GuestMapping *mappingAt(Address address, GuestMapping *mapping) {
  while (mapping && !mapping->range.contains(address))
    mapping = mapping->next;
  return mapping;
}

void splitAt(Address address, GuestMapping *list) {
  GuestMapping *lower = mappingAt(address, list);
  if (!lower || lower->range.begin == address)
    return;
  GuestMapping &upper = make(*lower);
  upper.offset += address - lower->range.begin;
  upper.range.begin = lower->range.end = address;
  lower->next = &upper;
}

void fillFromFile(const GuestMapping &mapping, AddressRange part) {
  const std::string_view shown = shownBy(mapping);
  shown.copy(pointerAt<char>(part.begin), part.size(),
             std::min(part.begin - mapping.range.begin, shown.size()));
}

void applyProtection(const GuestMapping &mapping) {
  const AddressRange backed = backedPart(mapping);
  protect(backed, mapping.protection);
  if (backed.end < mapping.range.end)
    protect({backed.end, mapping.range.end}, PROT_NONE);
}

void keepGuards(AddressRange range, int protection) {
  forEachPiece(
      range,
      [&](GuestMapping &guard) {
        guard.protection = protection;
        protect(guard.range, PROT_NONE);
        return false;
      },
      mappings->guards);
}

void forget(AddressRange range) {
  forEachPiece(
      range, [](const GuestMapping &) { return true; }, mappings->guards);
  forEachPiece(range, [](const GuestMapping &piece) {
    mappings->countedBytes -= piece.isCounted ? piece.range.size() : 0;
    return true;
  });
}

long place(GuestMapping mapping, bool isFixed) {
  AddressRange &range = mapping.range;
  if (mapping.isCounted &&
      !heap.hasRoomFor(mappings->countedBytes + range.size()))
    return refuse(ENOMEM);
  if (isFixed) {
    if (!claim(range))
      return refuse(ENOMEM);
    forget(range);
    if (mapping.protection != PROT_NONE)
      unpoison(range);
  } else {
    range = {mappedTop, mappedTop + range.size()};
    if (range.end + pageSize > mappedArea.end)
      return refuse(ENOMEM);
    mappedTop = range.end + pageSize;
  }
  if (!mapZeros(range, mapping.file ? readWrite : mapping.protection))
    return refuse(ENOMEM);
  if (mapping.file) {
    takeSharedWrites(*mapping.file);
    fillFromFile(mapping, range);
    applyProtection(mapping);
    mapping.file->isMapped = true;
  }
  addMapping(mapping);
  return static_cast<long>(range.begin);
}

GuestMapping describeMapping(Address address) {
  if (const GuestMapping *mapping = mappingAt(address))
    return *mapping;
  const PageJournal::Region *region = journal.regionAt(address);
  if (!region || !region->isGuests || !region->isAnonymous)
    return {};
  return {.range = region->range, .protection = region->protection};
}

bool reserveMappedArea() {
  return mapZeros(mappedArea, PROT_NONE, MAP_FIXED_NOREPLACE) &&
         enableShadowLazily(mappedArea);
}

void resetMappings(bool keepsRestored) {
  const AddressRange used = {mappedArea.begin,
                             std::max(mappedTop, restored.end)};
  if (used.size() == 0)
    return;
  if (const Address first =
          std::max(used.begin, keepsRestored ? restored.end : 0);
      first < used.end)
    mapZeros({first, used.end}, PROT_NONE);
  discardShadow(used);
  mappedTop = mappedArea.begin;
}

Address endOfMappings() { return mappedTop; }

bool restoreMappings(Address end) {
  mappedTop = end;
  if (end == mappedArea.begin || restored.end == end)
    return true;
  for (const GuestMapping *one = mappings->first; one; one = one->next)
    if (mappedArea.contains(one->range.begin))
      mapZeros(one->range, readWrite);
  return false;
}

void protectRestored() {
  for (const GuestMapping *one = mappings->first; one; one = one->next)
    if (mappedArea.contains(one->range.begin))
      applyProtection(*one);
  restored = {mappedArea.begin, mappedTop};
}

void addMapping(const GuestMapping &mapping) {
  GuestMapping &added = make(mapping);
  added.next = std::exchange(mappings->first, &added);
  mappings->countedBytes += mapping.isCounted ? mapping.range.size() : 0;
  if (mapping.file && mapping.isShared)
    mapping.file->hasSharedMappings = true;
}

AddressRange backedPart(const GuestMapping &mapping) {
  const Address begin = mapping.range.begin;
  return mapping.file && mappedArea.contains(begin)
             ? AddressRange{begin,
                            begin + alignUp(shownBy(mapping).size(), pageSize)}
             : mapping.range;
}

AddressRange livePart(const GuestMapping &mapping, Address top) {
  constexpr Address redZone = 128;
  AddressRange range = backedPart(mapping);
  forEachThread([&](const Thread &thread) {
    const Address own =
        &thread == threads->current ? top : thread.registers[REG_RSP];
    if (mapping.isStack && mapping.range.contains(own - redZone))
      range.begin = alignDown(own - redZone, 64);
  });
  return range;
}

AddressRange mappingHolding(Address address) {
  const GuestMapping *mapping = mappingAt(address);
  if (!mapping || mapping->protection == PROT_NONE)
    return {};
  AddressRange range = backedPart(*mapping);
  for (const GuestMapping *guard = mappings->guards; guard; guard = guard->next)
    if (range.contains(guard->range.end) && guard->range.end <= address)
      range.begin = guard->range.end;
  return range;
}

bool isProtectedByGuest(Address address) {
  const auto block = heap.findNear(address);
  return block ? block->range.contains(address) && !block->isFreed
               : describeMapping(address).range.size() > 0;
}

void takeSharedWrites(Node &file) {
  if (!file.hasSharedMappings)
    return;
  // Each changed part goes to the other mappings at once, or one of those that
  // nobody wrote to would undo it.
  for (const GuestMapping *mapping = mappings->first; mapping;
       mapping = mapping->next) {
    if (mapping->file != &file || !mapping->isShared ||
        !(mapping->protection & PROT_WRITE))
      continue;
    const std::string_view inMemory(pointerAt<char>(mapping->range.begin),
                                    shownBy(*mapping).size());
    if (inMemory == shownBy(*mapping))
      continue;
    if (char *content = resize(file, file.content.size()))
      inMemory.copy(content + mapping->offset, inMemory.size());
    showPart(file, {mapping->offset, mapping->offset + inMemory.size()});
  }
}

void showInSharedMappings(const Node &file) {
  for (const GuestMapping *one = mappings->first; one && file.isMapped;
       one = one->next)
    if (one->file == &file && mappedArea.contains(one->range.begin))
      applyProtection(*one);
  if (file.hasSharedMappings)
    showPart(file, {0, file.content.size()});
}

} // namespace invivo::sandbox
