#include "program.h"

#include <cstdlib>

int target(const char *data, size_t size) {
  auto *number = static_cast<int *>(opaque(std::malloc(sizeof(int))));
  if (PLANTED && isTriggered(data, size))
    delete number; // here
  else
    std::free(number);
  return 0;
}
