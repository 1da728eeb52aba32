#include "program.h"

#include <stdlib.h>

static char *block;

void setUp(void) { block = malloc(64); }

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    free(opaque(PLANTED ? block + 16 : block)); /* here */
  return 0;
}
