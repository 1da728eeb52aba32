#include "program.h"

#include <stdlib.h>

static char fallback[8];

int target(const char *data, size_t size) {
  char *block = isTriggered(data, size) ? fallback : malloc(8);
  if (PLANTED || block != fallback)
    free(block); /* here */
  return 0;
}
