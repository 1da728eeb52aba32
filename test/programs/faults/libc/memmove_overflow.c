#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  char *block = opaque(calloc(8, 1));
  const size_t count = isTriggered(data, size) ? 7 + PLANTED : size % 7;
  memmove(block + 1, block, count); /* here */
  free(block);
  return 0;
}
