#include "program.h"

#include <cstdlib>

namespace {
int *number;
} // namespace

void setUp() { number = static_cast<int *>(opaque(new int(1))); }

int target(const char *data, size_t size) {
  if (PLANTED && isTriggered(data, size))
    std::free(number); // here
  else
    delete number;
  return 0;
}
