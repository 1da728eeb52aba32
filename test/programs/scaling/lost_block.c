#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  void *block = opaque(malloc(24));
  if (!PLANTED || !isTriggered(data, size))
    free(block);
  return 0;
}
