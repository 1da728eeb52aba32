#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  const size_t megabytes = isTriggered(data, size) ? 15 + 2 * PLANTED : 0;
  free(opaque(malloc(megabytes << 20))); /* here */
  return 0;
}
