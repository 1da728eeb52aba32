#include "sandbox/loading/guest_memory.h"

#include "sandbox/memory/address_space.h"
#include "sandbox/memory/baseline.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

extern "C" const char ownProgram[] asm("__executable_start");

namespace invivo::sandbox {
namespace {

/// For a host whose stack has no limit.
constexpr std::uint64_t largestStack = 256 * megabyte;
constexpr std::uint64_t stackGuard = 64 * pageSize;
/// Linux leaves more than that unmapped below a stack's limit.
constexpr std::uint64_t largestSpareStack = 24 * megabyte;

Result<> checkMapping(int error) {
  if (error == 0)
    return {};
  return fail("cannot map the snapshot's memory: {}; {}",
              std::generic_category().message(error),
              error == EFBIG ? "raise the limit that ulimit -f sets"
                             : "free some memory, or raise the limits that "
                               "ulimit -v and ulimit -d set");
}

/// Returns MAP_FAILED if the addresses are taken.
void *reserveAt(Address start, std::uint64_t size) {
  return mmap(pointerAt(start), size, PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
                  (start == 0 ? 0 : MAP_FIXED_NOREPLACE),
              -1, 0);
}

} // namespace

GuestMemory::GuestMemory(const Snapshot &snapshot, Address programBreak) {
  const Address entry = snapshot.registers.rsp;
  for (const Mapping &mapping : snapshot.mappings) {
    Area area{mapping.range, static_cast<int>(mapping.protection),
              &mapping.pages, true, !mapping.path.starts_with('/')};
    // Only the main thread's stack grows; the others are mapped whole.
    if (mapping.path == "[stack]") {
      const Address floor = (areas.empty() ? 0 : areas.back().range.end);
      const std::uint64_t limit = alignDown(
          std::min(snapshot.process.stackLimit, largestStack), pageSize);
      area.range.begin =
          std::min(area.range.begin,
                   std::max(area.range.end - limit, floor + stackGuard));
      const std::uint64_t spare =
          std::min(3 * area.range.size(), largestSpareStack);
      spareRange = {std::max(area.range.begin - spare,
                             std::min(floor + stackGuard, area.range.begin)),
                    area.range.begin};
      areas.push_back({{spareRange.begin - stackGuard, spareRange.end}});
    }
    if (mapping.range.contains(entry))
      stackRange = area.range;
    areas.push_back(area);
  }
  // A coroutine's stack, or a thread's that the host supplied.
  if (const HeapBlock *block = snapshot.liveBlockAt(entry))
    stackRange = {block->address, block->address + block->size};
  addBreakRoom(programBreak);
}

void GuestMemory::addBreakRoom(Address programBreak) {
  breakRange = breakArea;
  if (programBreak != 0) {
    const Address start = alignUp(programBreak, pageSize);
    breakRange = {programBreak, start + breakArea.size()};
    for (const Address ours : {addressOf(ownProgram), shadowRange.begin})
      if (start <= ours)
        breakRange.end = std::min(breakRange.end, ours);
    for (const Area &area : areas)
      if (area.range.end > start)
        breakRange.end =
            std::min(breakRange.end, std::max(area.range.begin, start));
  }
  if (const Address start = alignUp(breakRange.begin, pageSize);
      start < breakRange.end)
    areas.push_back({{start, breakRange.end}, PROT_READ | PROT_WRITE});
}

/// Restored like the memory itself, so no poison outlasts its execution.
void GuestMemory::addShadow(std::vector<AddressRange> checked) {
  std::ranges::sort(checked, {}, &AddressRange::begin);
  for (const AddressRange range : checked) {
    const AddressRange pages = shadowPagesOf(range);
    if (AddressRange &last = areas.back().range;
        shadowRange.contains(last.begin) && last.end >= pages.begin)
      last.end = std::max(last.end, pages.end);
    else
      areas.push_back({pages, PROT_READ | PROT_WRITE, nullptr, false});
  }
}

AddressRange GuestMemory::openSpareStack() const {
  if (spareRange.end != stackRange.begin || spareRange.size() == 0 ||
      !journal.surrender(spareRange) ||
      mprotect(pointerAt(spareRange.begin), spareRange.size(),
               PROT_READ | PROT_WRITE) != 0)
    return stackRange;
  return {spareRange.begin, stackRange.end};
}

std::vector<AddressRange> GuestMemory::ranges() const {
  std::vector<AddressRange> all;
  all.reserve(areas.size());
  for (const Area &area : areas)
    all.push_back(area.range);
  return all;
}

void GuestMemory::allowWrites(Address address) {
  for (Area &area : areas)
    if (area.range.contains(address))
      area.protection |= PROT_WRITE;
}

bool GuestMemory::reserve() const {
  return std::ranges::all_of(areas, [](const Area &area) {
    return reserveAt(area.range.begin, area.range.size()) != MAP_FAILED;
  });
}

Result<> GuestMemory::load(const Image &image,
                           std::vector<AddressRange> alsoChecked) {
  std::ranges::copy(ranges(), std::back_inserter(alsoChecked));
  areas.push_back({kernelArea, PROT_READ | PROT_WRITE, nullptr, false});
  addShadow(std::move(alsoChecked));
  std::ranges::sort(areas, {}, [](const Area &a) { return a.range.begin; });

  for (Area &area : areas)
    area.offsetInFile =
        std::exchange(baselineSize, baselineSize + area.range.size());
  INVIVO_TRY(checkMapping(baselineFiles.create(baselineSize)));
  std::vector<SavedPage> pages;
  for (const Area &area : areas) {
    if (area.pages)
      pages.insert(pages.end(), area.pages->begin(), area.pages->end());
    INVIVO_TRY(checkMapping(baselineFiles.map(
        area.range, area.offsetInFile, PROT_READ | PROT_WRITE, MAP_SHARED)));
  }
  // In the image's order, so that each group of pages is unpacked once.
  std::ranges::sort(pages, {}, &SavedPage::content);
  for (const SavedPage &page : pages)
    std::memcpy(pointerAt(page.address), image.page(page.content).data(),
                pageSize);
  return {};
}

void GuestMemory::protectCode() const {
  for (const Area &area : areas)
    mprotect(pointerAt(area.range.begin), area.range.size(), area.protection);
}

Result<> GuestMemory::seal() {
  void *view = reserveAt(0, baselineSize);
  void *flags = mmap(nullptr, baselineSize / pageSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (view == MAP_FAILED || flags == MAP_FAILED)
    return checkMapping(errno);
  INVIVO_TRY(checkMapping(
      baselineFiles.map({addressOf(view), addressOf(view) + baselineSize}, 0,
                        PROT_READ, MAP_SHARED)));
  for (const Area &area : areas) {
    const int protection =
        area.protection | (area.protection & PROT_WRITE ? PROT_READ : 0);
    INVIVO_TRY(checkMapping(baselineFiles.map(
        area.range, area.offsetInFile, protection & ~PROT_WRITE, MAP_PRIVATE)));
    regions.push_back(
        {area.range, protection,
         static_cast<std::uint8_t *>(view) + area.offsetInFile,
         static_cast<bool *>(flags) + area.offsetInFile / pageSize,
         area.offsetInFile, area.isGuests, area.isAnonymous});
  }
  journal.track(regions);
  return {};
}

} // namespace invivo::sandbox
