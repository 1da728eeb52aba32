#include "program.h"

#include <cstdlib>

int target(const char *data, size_t size) {
  auto *number = static_cast<int *>(opaque(new int(1)));
  if (PLANTED && isTriggered(data, size))
    std::free(number); // here
  else
    delete number;
  return 0;
}
