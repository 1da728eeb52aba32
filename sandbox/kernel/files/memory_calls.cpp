// These calls are carried out for real, but only on the guest's own pages.
#include "sandbox/kernel/files/descriptors.h"
#include "sandbox/kernel/files/mapped_pages.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/page_journal.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr int anyAccess = readWrite | PROT_EXEC;

/// Empty if the size is 0 or absurd.
AddressRange pagesAt(Address start, std::uint64_t size) {
  return {start, size > mappedArea.size() || start > largeBlockArea.end * 2
                     ? start
                     : start + alignUp(size, pageSize)};
}

/// Whether all of it would be mapped in the real process.
bool isMapped(AddressRange range) {
  // Code, locals and blocks that are ours to place.
  constexpr AddressRange ours = {codeArea.begin, largeBlockArea.end};
  for (Address at = range.begin; at < range.end;) {
    if (const GuestMapping *mapping = mappingAt(at)) {
      at = mapping->range.end;
      continue;
    }
    for (const GuestMapping *hole = mappings->holes; hole; hole = hole->next)
      if (hole->range.contains(at))
        return false;
    const PageJournal::Region *region = journal.regionAt(at);
    if (region ? !region->isGuests
               : mappedArea.contains(at) || !ours.contains(at))
      return false;
    at += pageSize;
  }
  return true;
}

/// 0, or why a call on the pages that its first two arguments give would fail.
long checkPages(const Call &call) {
  const AddressRange range = pagesAt(call[0], call[1]);
  if (range.begin % pageSize != 0)
    return -EINVAL;
  return call[1] == 0 || (range.size() > 0 && isMapped(range)) ? 0 : -ENOMEM;
}

long map(const Call &call) {
  const int flags = call.integer(3);
  const bool isFixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
  const int protection = call.integer(2) & anyAccess;
  GuestMapping mapping{.range = pagesAt(isFixed ? call[0] : 0, call[1]),
                       .protection = protection,
                       .offset = static_cast<std::uint64_t>(call[5]),
                       .isShared = (flags & MAP_SHARED) != 0,
                       .isCounted = (protection & PROT_WRITE) &&
                                    !(flags & (MAP_STACK | MAP_NORESERVE)),
                       .isStack =
                           (flags & MAP_STACK) && protection == PROT_NONE};
  if (call[1] == 0 || (mapping.range.begin | mapping.offset) % pageSize != 0 ||
      !(flags & (MAP_SHARED | MAP_PRIVATE)) ||
      ((flags & MAP_ANONYMOUS) && (flags & MAP_SHARED) &&
       (flags & MAP_PRIVATE)))
    return -EINVAL;
  if (mapping.range.size() == 0 || (flags & MAP_32BIT))
    return refuse(ENOMEM);
  if (flags & MAP_FIXED_NOREPLACE)
    for (Address at = mapping.range.begin; at < mapping.range.end;
         at += pageSize)
      if (isMapped(pagesAt(at, 1)))
        return -EEXIST;
  if (flags & MAP_ANONYMOUS)
    return place(mapping, isFixed);

  const OpenFile *file = usableFileOf(call.integer(4));
  if (!file)
    return -EBADF;
  if (!file->canRead() ||
      (mapping.isShared && (protection & PROT_WRITE) && !file->canWrite()))
    return -EACCES;
  if (call[5] < 0)
    return -EOVERFLOW;
  // Of devices, only /dev/zero is mapped in earnest.
  if (!file->node->is(S_IFREG))
    return file->node->is(S_IFCHR) &&
                   file->node->status.specialDevice != makedev(1, 3)
               ? place(mapping, isFixed)
               : -ENODEV;
  mapping.file = file->node;
  mapping.staysReadOnly = mapping.isShared && !file->canWrite();
  return file->node->isSaved ? place(mapping, isFixed)
                             : refuse(ENODEV, file->node->openedAs);
}

long unmap(const Call &call) {
  const AddressRange range = pagesAt(call[0], call[1]);
  if (heap.releaseArgumentsIn(range))
    return 0;
  if (range.size() == 0 || range.begin % pageSize != 0)
    return -EINVAL;
  if (!claim(range))
    return isMapped(pagesAt(range.begin, 1)) ? refuse(0) : 0;
  forget(range);
  if (!mappedArea.contains(range.begin))
    mappings->holes =
        &make(GuestMapping{.range = range, .next = mappings->holes});
  mapZeros(range, PROT_NONE);
  return 0;
}

long changeProtection(const Call &call) {
  const AddressRange range = pagesAt(call[0], call[1]);
  const int protection = call.integer(2) & anyAccess;
  constexpr int semaphores = 0x8;
  if (call.integer(2) &
      ~(anyAccess | semaphores | PROT_GROWSDOWN | PROT_GROWSUP))
    return -EINVAL;
  if (const long error = checkPages(call); error != 0 || call[1] == 0)
    return error;
  // Only the first stack grows.
  if ((call[2] & PROT_GROWSUP) ||
      ((call[2] & PROT_GROWSDOWN) && mappingAt(range.begin)))
    return -EINVAL;
  for (const GuestMapping *one = mappings->first; one; one = one->next)
    if (one->staysReadOnly && (protection & PROT_WRITE) &&
        one->range.overlaps(range))
      return -EACCES;
  if (!heap.lendPages(range) && !claim(range))
    return refuse(ENOMEM);
  mappings->hasHiddenPages |= !(protection & PROT_READ);
  forEachPiece(range, [&](GuestMapping &piece) {
    piece.protection = protection;
    return false;
  });
  const long result = protect(range, protection);
  for (const GuestMapping *one = mappings->first; one; one = one->next)
    if (one->file && one->range.overlaps(range))
      applyProtection(*one);
  keepGuards(range, protection);
  return result;
}

long removePages(const GuestMapping &mapping, AddressRange range) {
  if (!mapping.isShared)
    return mapping.file ? -EACCES : -EINVAL;
  if (!(mapping.protection & PROT_WRITE))
    return mapping.staysReadOnly ? -EACCES : refuse(EACCES);
  const Address end =
      std::clamp(backedPart(mapping).end, range.begin, range.end);
  std::ranges::fill(guestBytes(range.begin, end - range.begin, Access::Write),
                    0);
  return 0;
}

constexpr unsigned installGuard = 102;
constexpr unsigned removeGuard = 103;

/// By protections, which every kernel has.
long addGuard(AddressRange range) {
  const bool isBlock = heap.lendPages(range);
  if (!isBlock && !claim(range))
    return refuse(ENOMEM);
  mappings->hasHiddenPages = true;
  const GuestMapping beneath = describeMapping(range.begin);
  mappings->guards = &make(GuestMapping{
      .range = range,
      .protection = beneath.range.size() > 0 ? beneath.protection : readWrite,
      .next = mappings->guards});
  return protect(range, PROT_NONE);
}

long dropGuards(AddressRange range) {
  forEachPiece(
      range,
      [](const GuestMapping &guard) {
        protect(guard.range, guard.protection);
        return true;
      },
      mappings->guards);
  // One of the host's is saved as a mapping that allows no access.
  for (Address at = range.begin; at < range.end;) {
    const PageJournal::Region *region = journal.regionAt(at);
    if (!region)
      break;
    const AddressRange part = {at, std::min(range.end, region->range.end)};
    if (region->protection == PROT_NONE && !mappingAt(at) && claim(part))
      protect(part, readWrite);
    at = part.end;
  }
  return 0;
}

long advise(const Call &call) {
  const AddressRange range = pagesAt(call[0], call[1]);
  const auto advice = static_cast<unsigned>(call[2]);
  constexpr unsigned lastAdvice = 25;
  if ((advice > lastAdvice && advice != installGuard &&
       advice != removeGuard) ||
      (advice > MADV_DONTNEED && advice < MADV_FREE))
    return -EINVAL;
  if (const long error = checkPages(call); error != 0 || call[1] == 0)
    return error;
  if (advice == removeGuard)
    return dropGuards(range);
  if (advice == installGuard) {
    // A guard discards what was there.
    if (!mappingAt(range.begin, mappings->guards))
      advise({{call[0], call[1], MADV_DONTNEED}});
    return addGuard(range);
  }
  const GuestMapping first = describeMapping(range.begin);
  if (advice == MADV_FREE && (first.file || first.isShared))
    return -EINVAL;
  if (advice == MADV_REMOVE)
    return removePages(first, range);
  if (advice != MADV_DONTNEED)
    return 0;
  if (heap.findNear(range.begin)) {
    std::ranges::fill(guestBytes(range.begin, range.size(), Access::Write), 0);
    return 0;
  }
  for (Address at = range.begin; at < range.end;) {
    const GuestMapping mapping = describeMapping(at);
    const AddressRange part = {at, std::min(range.end, mapping.range.end)};
    if (mapping.range.size() == 0 || !claim(part))
      return refuse(0);
    at = part.end;
    if (mapping.isShared)
      continue;
    mapZeros(part, readWrite);
    if (mapping.file)
      fillFromFile(mapping, part);
    if (mapping.protection != readWrite)
      protect(part, mapping.protection);
    if (backedPart(mapping).end < part.end)
      applyProtection(mapping);
    keepGuards(part, mapping.protection);
  }
  return 0;
}

long remap(const Call &call) {
  const AddressRange old = pagesAt(call[0], call[1]);
  const std::uint64_t size = pagesAt(0, call[2]).size();
  if (old.begin % pageSize != 0 || call[2] == 0 ||
      (call.integer(3) & ~(MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP)) ||
      ((call[3] & MREMAP_FIXED) && !(call[3] & MREMAP_MAYMOVE)))
    return -EINVAL;
  if (!isMapped(pagesAt(old.begin, 1)))
    return -EFAULT;
  if (size != 0 && size <= old.size() && !(call[3] & MREMAP_FIXED)) {
    if (size < old.size())
      unmap({{static_cast<long>(old.begin + size),
              static_cast<long>(old.size() - size)}});
    return call[0];
  }
  GuestMapping mapping = describeMapping(old.begin);
  if (size == 0 || call.integer(3) != MREMAP_MAYMOVE ||
      old.end > mapping.range.end || !(mapping.protection & PROT_READ))
    return refuse(ENOMEM);
  const Address backedEnd =
      std::clamp(backedPart(mapping).end, old.begin, old.end);
  mapping.offset += old.begin - mapping.range.begin;
  mapping.range = {0, size};
  const long moved = place(mapping, false);
  if (moved < 0)
    return moved;
  const AddressRange kept = {static_cast<Address>(moved),
                             moved + backedEnd - old.begin};
  protect(kept, readWrite);
  std::memcpy(pointerAt(moved), pointerAt(old.begin), kept.size());
  protect(kept, mapping.protection);
  unmap(call);
  return moved;
}

long moveBreak(const Call &call) {
  const Address wanted = call[0];
  const AddressRange room = mappings->breakRoom;
  Address &current = mappings->programBreak;
  if (wanted > room.end) {
    refuse(0);
  } else if (wanted >= room.begin || journal.regionAt(wanted)) {
    if (const Address kept = alignUp(wanted, pageSize);
        wanted >= room.begin && kept < current)
      std::memset(pointerAt(kept), 0, current - kept);
    current = wanted;
  }
  return static_cast<long>(current);
}

long synchronise(const Call &call) {
  const int flags = call.integer(2);
  return (flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE)) ||
                 ((flags & MS_ASYNC) && (flags & MS_SYNC))
             ? -EINVAL
             : checkPages(call);
}

long lockPages(const Call &call) {
  const long offset = call[0] % static_cast<long>(pageSize);
  return checkPages({{call[0] - offset, call[1] == 0 ? 0 : call[1] + offset}});
}

/// Every page counts as resident.
long findResident(const Call &call) {
  if (const long error = checkPages(call))
    return error;
  std::ranges::fill(
      guestBytes(call[2], pagesAt(0, call[1]).size() / pageSize, Access::Write),
      1);
  return 0;
}

constexpr auto services = std::to_array<Service>({
    {SYS_mmap, map},
    {SYS_munmap, unmap},
    {SYS_mprotect, changeProtection},
    {SYS_madvise, advise},
    {SYS_mremap, remap},
    {SYS_brk, moveBreak},
    {SYS_msync, synchronise},
    {SYS_mincore, findResident},
    {SYS_mlock, lockPages},
    {SYS_mlock2, lockPages},
    {SYS_munlock, lockPages},
    {SYS_mlockall,
     [](const Call &call) -> long {
       return (call[0] & (MCL_CURRENT | MCL_FUTURE)) &&
                      !(call.integer(0) &
                        ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
                  ? 0
                  : -EINVAL;
     }},
    {SYS_munlockall, succeed},
});

} // namespace

std::span<const Service> memoryServices() { return services; }

} // namespace invivo::sandbox
