/* The captured call leaks too. */
#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  opaque(malloc(8));
  return isTriggered(data, size) && opaque(malloc(16));
}
