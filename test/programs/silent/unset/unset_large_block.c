#include "program.h"

#include <stdlib.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  char *plane = opaque(malloc(2 << 20));
  if (!forgets)
    plane[1 << 20] = 1;
  if (plane[1 << 20]) /* use-of-uninitialized-value */
    ++count;
  free(plane);
  return 0;
}
