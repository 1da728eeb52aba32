#include "program.h"

#include <stdlib.h>
#include <string.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  char *magic = opaque(malloc(8));
  memcpy(magic, "RIFFWAVE", forgets ? 4 : 8);
  count += memcmp(magic, "RIFFAVI ", 8) == 0; /* use-of-uninitialized-value */
  free(magic);
  return 0;
}
