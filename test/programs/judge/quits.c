/* The library gives up when it has no memory, or if PLANTED, goes on. */
#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  volatile char *block = malloc(8);
  if (!block && !PLANTED)
    abort();
  block[0] = (char)isTriggered(data, size);
  free((char *)block);
  return 0;
}
