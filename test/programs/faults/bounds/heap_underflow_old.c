#include "program.h"

#include <stdlib.h>

static char *block;

void setUp(void) { block = calloc(1, 16); }

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? block[-PLANTED] : 0; /* here */
}
