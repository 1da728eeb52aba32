/* Nothing bounds the length, so a copy overflows, or else its terminator. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  if (!PLANTED && size > 7)
    return -1;
  char *name = opaque(malloc(8));
  memcpy(name, data, size);
  name[size] = 0;
  free(opaque(name));
  return 0;
}
