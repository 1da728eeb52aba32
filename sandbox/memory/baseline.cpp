#include "sandbox/memory/baseline.h"

#include "capture/runtime/raw_syscall.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

namespace invivo::sandbox {

int Baseline::create(std::uint64_t size) {
  rlimit limit{};
  rawSyscall(SYS_getrlimit, RLIMIT_FSIZE, &limit);
  fileSize = alignDown(std::min(size, limit.rlim_cur), pageSize);
  if (size > fileSize * files.size())
    return EFBIG;
  for (std::size_t i = 0; i * fileSize < size; ++i) {
    files[i] = static_cast<int>(
        rawSyscall(SYS_memfd_create, "invivo-baseline", MFD_CLOEXEC));
    if (const long result = files[i] < 0
                                ? files[i]
                                : rawSyscall(SYS_ftruncate, files[i], fileSize))
      return static_cast<int>(-result);
  }
  return 0;
}

int Baseline::map(AddressRange range, std::uint64_t offset, int protection,
                  int sharing) const {
  while (range.size() > 0) {
    const std::uint64_t size =
        std::min(range.size(), fileSize - offset % fileSize);
    if (const long result =
            rawSyscall(SYS_mmap, range.begin, size, protection,
                       sharing | MAP_FIXED | MAP_NORESERVE,
                       files[offset / fileSize], offset % fileSize);
        result < 0)
      return static_cast<int>(-result);
    range.begin += size;
    offset += size;
  }
  return 0;
}

} // namespace invivo::sandbox
