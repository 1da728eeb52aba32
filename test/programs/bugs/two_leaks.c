/* The second leak only ever comes with the first. */
#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  void *first = opaque(malloc(8));
  void *second = size > 1 ? opaque(calloc(1, 8)) : NULL;
  if (!PLANTED) {
    free(first);
    free(second);
  }
  return 0;
}
