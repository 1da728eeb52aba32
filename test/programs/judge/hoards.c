/* No block is too large by itself, and none is touched. */
#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  void *blocks[3];
  for (int i = 0; i < 3; ++i)
    blocks[i] =
        opaque(malloc(PLANTED && isTriggered(data, size) ? 900 << 20 : 1));
  for (int i = 0; i < 3; ++i)
    free(blocks[i]);
  return 0;
}
