#include "program.h"

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    return 1;
  return 0;
}
