/* It allocates only after the point has returned, and loses the first block if
   the second fails. */
#include "program.h"

#include <stdlib.h>

static size_t given;

int target(const char *data, size_t size) {
  given = size > 0 && data[0] != '\0' ? size : 1;
  return 0;
}

int load(void) {
  char *first = opaque(malloc(given));
  char *second = opaque(malloc(given));
  if (PLANTED && !second)
    return 1;
  free(first);
  free(second);
  return 0;
}
