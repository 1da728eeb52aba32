#include "sandbox/memory/lazy_areas.h"

#include "capture/runtime/raw_syscall.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fcntl.h>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t pieceSize = 2 * megabyte;

constinit std::array<AddressRange, 8> areas{};
constinit std::size_t areaCount = 0;
constinit bool isLimited = false;

bool allow(AddressRange range, int protection) {
  return rawSyscall(SYS_mprotect, range.begin, range.size(), protection) == 0;
}

bool isWritableMemoryCounted() {
  rlimit limit{};
  rawSyscall(SYS_getrlimit, RLIMIT_DATA, &limit);
  char mode = 0;
  const long setting =
      rawSyscall(SYS_open, "/proc/sys/vm/overcommit_memory", O_RDONLY);
  rawSyscall(SYS_read, setting, &mode, 1);
  rawSyscall(SYS_close, setting);
  return limit.rlim_cur != RLIM_INFINITY || mode == '2';
}

const AddressRange *areaAt(Address address) {
  const auto *area = std::ranges::find_if(
      areas, [&](AddressRange one) { return one.contains(address); });
  return area == areas.end() ? nullptr : area;
}

} // namespace

bool addLazyArea(AddressRange range) {
  if (areaCount == 0)
    isLimited = isWritableMemoryCounted();
  if (areaCount == areas.size())
    return false;
  areas[areaCount++] = range;
  return allow(range, PROT_READ);
}

bool isInLazyArea(Address address) { return areaAt(address) != nullptr; }

bool commitLazyArea(Address address) {
  const AddressRange *area = areaAt(address);
  const Address start = alignDown(address, pieceSize);
  // Whole if it may be, as pieces use up the mappings that Linux allows.
  return area && ((!isLimited && allow(*area, PROT_READ | PROT_WRITE)) ||
                  allow({std::max(start, area->begin),
                         std::min(start + pieceSize, area->end)},
                        PROT_READ | PROT_WRITE));
}

} // namespace invivo::sandbox
