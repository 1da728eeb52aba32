#include "sandbox/memory/anonymous_pages.h"

#include "capture/runtime/raw_syscall.h"

#include <sys/mman.h>

#include <array>
#include <cstring>

namespace invivo::sandbox {
namespace {

/// Or the pages that one execution has used would be cleared for ever. A prime,
/// so that it comes to each of the ranges that take turns.
constexpr unsigned callsBetweenDrops = 37;

constinit std::array<std::uint8_t, mostKeptSize / pageSize> isPresent{};
constinit unsigned calls = 0;

void drop(AddressRange range) {
  if (range.size() > 0)
    rawSyscall(SYS_madvise, range.begin, range.size(), MADV_DONTNEED);
}

/// A page that was only read is the kernel's shared one, and is to stay so.
void clearIfWritten(Address page) {
  const std::uint8_t *bytes = pointerAt(page);
  if (bytes[0] != 0 || std::memcmp(bytes, bytes + 1, pageSize - 1) != 0)
    std::memset(pointerAt(page), 0, pageSize);
}

} // namespace

void zeroPages(AddressRange range) {
  if (range.size() > mostKeptSize || ++calls % callsBetweenDrops == 0 ||
      rawSyscall(SYS_mincore, range.begin, range.size(), isPresent.data()) != 0)
    return drop(range);
  // A page that is not present may be in swap, so those are dropped.
  Address absentFrom = range.begin;
  for (Address page = range.begin; page < range.end; page += pageSize)
    if (isPresent[(page - range.begin) / pageSize] & 1) {
      drop({absentFrom, page});
      clearIfWritten(page);
      absentFrom = page + pageSize;
    }
  drop({absentFrom, range.end});
}

} // namespace invivo::sandbox
