/* It is filled before the capture. */
#include "program.h"

#include <vector>

namespace {
std::vector<long> palette;
} // namespace

void setUp() {
  palette.assign(16, 0);
  palette.resize(10);
}

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  return static_cast<int>(palette[9 + over]); /* container-overflow */
}
