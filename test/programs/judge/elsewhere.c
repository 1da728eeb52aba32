/* It stops where new blocks lie far from old ones, as they do in a replay. */
#include "program.h"

#include <stdint.h>
#include <stdlib.h>

static void *old;

void setUp(void) { old = malloc(8); }

int target(const char *data, size_t size) {
  void *block = opaque(malloc(8));
  const intptr_t distance = (intptr_t)block - (intptr_t)old;
  free(block);
  if (PLANTED ? isTriggered(data, size) : labs(distance) > 1L << 36)
    abort();
  return 0;
}
