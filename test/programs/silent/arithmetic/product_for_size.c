#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  const int isLarge = PLANTED && isTriggered(data, size);
  const int width = isLarge ? 65537 : 4;
  const int bytes = width * 65536; /* signed-integer-overflow */
  free(opaque(malloc(bytes)));
  return 0;
}
