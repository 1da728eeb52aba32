#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  char *block = opaque(calloc(8, 1));
  const size_t count = isTriggered(data, size) ? 8 + PLANTED : 8;
  const int isFound = memchr(block, 1, count) != NULL; /* here */
  free(block);
  return isFound;
}
