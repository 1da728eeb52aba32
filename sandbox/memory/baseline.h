// The snapshot's memory as each execution starts with it: files in memory, most
// of which is holes. There are several only where ulimit -f keeps them small.
#pragma once

#include "typesys/support/address.h"

#include <array>

namespace invivo::sandbox {

class Baseline {
public:
  /// For the rest of the process. Returns an errno or 0, as `map` does.
  int create(std::uint64_t size);

  /// Replaces what is at `range`.
  int map(AddressRange range, std::uint64_t offset, int protection,
          int sharing) const;

private:
  std::array<int, 512> files{};
  std::uint64_t fileSize = 0;
};

inline constinit Baseline baselineFiles;

} // namespace invivo::sandbox
