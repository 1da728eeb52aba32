/* Only the other path has checked the address. */
#include "program.h"

#include <stdlib.h>

static char *small;
static char *large;
static char *sink;

void setUp(void) {
  small = calloc(1, 8 - PLANTED);
  large = calloc(1, 8);
  sink = calloc(1, 8);
}

int target(const char *data, size_t size) {
  const char *block = opaque(isTriggered(data, size) ? small : large);
  char *to = sink;
  if (block == large)
    to[0] = block[7];
  to[1] = 1;
  return block[7]; /* here */
}
