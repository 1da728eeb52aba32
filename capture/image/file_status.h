// What stat says of a file. Images hold it, so its fields are frozen.
#pragma once

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cstdint>

namespace invivo {

struct FileStatus {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint32_t mode = 0;
  std::uint32_t links = 1;
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  /// Which device a device file stands for.
  std::uint64_t specialDevice = 0;
  std::uint64_t size = 0;
  std::uint64_t blockSize = 4096;
  std::int64_t modifiedSeconds = 0;
  std::int64_t modifiedNanoseconds = 0;

  bool isTerminal() const {
    const unsigned driver = major(specialDevice);
    return S_ISCHR(mode) &&
           (driver == 4 || driver == 5 || (driver >= 136 && driver <= 143));
  }
};

} // namespace invivo
