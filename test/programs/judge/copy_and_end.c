/* Nothing bounds the length, so a copy overflows, or else its terminator. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void copy(char *to, const char *from, size_t size) {
  memcpy(to, from, size);
}

int target(const char *data, size_t size) {
  if (!PLANTED && size > 7)
    return -1;
  char *name = opaque(malloc(8));
#ifdef IN_HELPER
  copy(name, data, size);
#else
  memcpy(name, data, size);
#endif
  name[size] = 0;
  free(opaque(name));
  return 0;
}
