#include "program.h"

static int levels[4] = {1, 2, 3, 4};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  return ((int *)opaque(levels))[-over]; /* global-buffer-overflow */
}
