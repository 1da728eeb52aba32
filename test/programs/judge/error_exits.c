/* A way out forgets the clean-up, and so loses whatever was made. With a
 * PLANTED of 2, there are two such ways. */
#include "program.h"

#include <stdlib.h>

static __attribute__((noinline)) void *newList(void) { return malloc(16); }
static __attribute__((noinline)) void *newMap(void) { return calloc(1, 32); }

int target(const char *data, size_t size) {
  if (size == 0)
    return 0;
  char *volatile message = malloc(4);
  void *volatile value = data[0] == '#' ? newMap() : newList();
  if (PLANTED == 2 && data[0] == '#') {
    free(opaque(message));
    return -2;
  }
  if (PLANTED && (data[0] == '!' || data[0] == '#')) {
    free(message);
    return -1;
  }
  free(message);
  free(value);
  return 0;
}
