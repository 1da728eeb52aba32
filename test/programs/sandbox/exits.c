#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    exit(3);
  return 0;
}
