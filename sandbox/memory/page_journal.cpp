#include "sandbox/memory/page_journal.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/memory/baseline.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t longestRun = 64 * pageSize;
/// Above this many, idle pages are looked for at every restore.
constexpr std::size_t fewPages = 64;
constexpr std::uint64_t restoresBetweenLooks = 256;
constexpr unsigned idleLimit = 4;

/// Drops the private copies, which brings the baseline back.
void reset(AddressRange range, int protection) {
  rawSyscall(SYS_madvise, range.begin, range.size(), MADV_DONTNEED);
  rawSyscall(SYS_mprotect, range.begin, range.size(), protection & ~PROT_WRITE);
}

} // namespace

const PageJournal::Region *PageJournal::regionAt(Address address) const {
  const auto region = std::ranges::upper_bound(
      regions, address, {}, [](const Region &r) { return r.range.end; });
  return region != regions.end() && region->range.contains(address) ? &*region
                                                                    : nullptr;
}

Address PageJournal::firstSurrendered(AddressRange range) const {
  for (const AddressRange out : std::span(surrendered).first(surrenderedCount))
    if (out.overlaps(range))
      range.end = std::max(range.begin, out.begin);
  return range.end;
}

bool PageJournal::isSurrendered(AddressRange range) const {
  return firstSurrendered(range) < range.end;
}

bool PageJournal::surrender(AddressRange range) {
  for (AddressRange &other : std::span(surrendered).first(surrenderedCount))
    if (other.begin <= range.end && range.begin <= other.end &&
        regionAt(other.begin) == regionAt(range.begin)) {
      other = {std::min(other.begin, range.begin),
               std::max(other.end, range.end)};
      return true;
    }
  if (surrenderedCount == surrendered.size())
    return false;
  surrendered[surrenderedCount++] = range;
  return true;
}

void PageJournal::takeBackSurrendered() {
  for (const AddressRange range :
       std::span(surrendered).first(surrenderedCount)) {
    const Region &region = *regionAt(range.begin);
    baselineFiles.map(range,
                      region.offsetInFile + range.begin - region.range.begin,
                      region.protection & ~PROT_WRITE, MAP_PRIVATE);
  }
  hotCount -=
      std::ranges::remove_if(std::span(hot).first(hotCount), [&](const HotPage
                                                                     &page) {
        if (!isSurrendered({page.address, page.address + pageSize}))
          return false;
        page.region->isHot[page.offset() / pageSize] = false;
        return true;
      }).size();
  surrenderedCount = 0;
}

bool PageJournal::makeWritable(Address address) {
  const Region *region = regionAt(address);
  if (!region || !(region->protection & PROT_WRITE) || areAllWritable ||
      isSurrendered({address, address + 1}))
    return false;
  const auto isHot = [&](Address page) -> bool & {
    return region->isHot[(page - region->range.begin) / pageSize];
  };
  const Address page = alignDown(address, pageSize);
  if (isHot(page))
    return false;

  // Writes that march through memory, as deep recursion does, get longer runs.
  AddressRange run = {page, page + pageSize};
  const std::uint64_t length = std::min(2 * lastRun.size(), longestRun);
  if (page == lastRun.end)
    run.end = std::min(page + length, region->range.end);
  else if (run.end == lastRun.begin)
    run.begin = std::max(run.end - length, region->range.begin);
  if (isSurrendered(run))
    run = {page, page + pageSize};
  lastRun = run;
  if (hotCount + run.size() / pageSize > hot.size() ||
      rawSyscall(SYS_mprotect, run.begin, run.size(), region->protection) !=
          0) {
    unprotectAll();
    return true;
  }
  for (Address at = run.begin; at < run.end; at += pageSize)
    if (!isHot(at)) {
      isHot(at) = true;
      hot[hotCount++] = {at, region, 0};
    }
  return true;
}

bool PageJournal::staysProtected(Address address) const {
  const Region *region = regionAt(address);
  return wasRefused && region && (region->protection & PROT_WRITE) &&
         !isSurrendered({address, address + 1});
}

void PageJournal::unprotectAll() {
  areAllWritable = true;
  for (const Region &region : regions)
    if (region.protection & PROT_WRITE)
      wasRefused |= rawSyscall(SYS_mprotect, region.range.begin,
                               region.range.size(), region.protection) != 0;
}

void PageJournal::restoreAll() {
  for (const Region &region : regions)
    if (region.protection & PROT_WRITE)
      reset(region.range, region.protection);
  for (const HotPage &page : std::span(hot).first(hotCount))
    page.region->isHot[page.offset() / pageSize] = false;
  hotCount = 0;
  areAllWritable = wasRefused = false;
}

void PageJournal::restore() {
  lastRun = {};
  if (surrenderedCount > 0)
    takeBackSurrendered();
  if (areAllWritable) {
    restoreAll();
    return;
  }
  // Unchanged pages are protected again, or one large input would slow down all
  // later ones.
  const bool looksForIdle =
      hotCount > fewPages || ++restores % restoresBetweenLooks == 0;
  bool foundIdle = false;
  for (HotPage &page : std::span(hot).first(hotCount)) {
    const std::uint8_t *baseline = page.region->baseline + page.offset();
    if (looksForIdle) {
      if (std::memcmp(pointerAt(page.address), baseline, pageSize) == 0) {
        foundIdle |= ++page.idle >= idleLimit;
        continue;
      }
      page.idle = 0;
    }
    std::memcpy(pointerAt(page.address), baseline, pageSize);
  }
  if (foundIdle)
    evictIdlePages();
}

void PageJournal::evictIdlePages() {
  const std::span idle = std::ranges::partition(
      std::span(hot).first(hotCount),
      [](const HotPage &page) { return page.idle < idleLimit; });
  std::ranges::sort(idle, {}, &HotPage::address);
  Address runStart = 0;
  for (std::size_t i = 0; i < idle.size(); ++i) {
    const HotPage &page = idle[i];
    page.region->isHot[page.offset() / pageSize] = false;
    if (runStart == 0)
      runStart = page.address;
    if (i + 1 < idle.size() && idle[i + 1].region == page.region &&
        idle[i + 1].address == page.address + pageSize)
      continue;
    reset({runStart, page.address + pageSize}, page.region->protection);
    runStart = 0;
  }
  hotCount -= idle.size();
}

Address PageJournal::lowestWritable(AddressRange range) const {
  if (areAllWritable)
    return range.begin;
  Address lowest = range.end;
  for (const HotPage &page : std::span(hot).first(hotCount))
    if (range.overlaps({page.address, page.address + pageSize}))
      lowest = std::min(lowest, std::max(page.address, range.begin));
  return lowest;
}

} // namespace invivo::sandbox
