/* The address has been checked before the loop, and on one way round it. */
#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  char *block = opaque(calloc(1, 4));
  char *other = opaque(calloc(1, 4));
  *other = *block;
  for (size_t i = 0; i < size + 1; ++i) {
    *other = (char)(*block + i); /* here */
    if (PLANTED && i == 0 && isTriggered(data, size))
      free(block);
  }
  free(block);
  free(other);
  return 0;
}
