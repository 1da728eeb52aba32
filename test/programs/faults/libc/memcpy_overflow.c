#include "program.h"

#include <stdlib.h>
#include <string.h>

static char *block;

void setUp(void) { block = malloc(8); }

int target(const char *data, size_t size) {
  if (size <= 8 + PLANTED)
    memcpy(block, data, size); /* here */
  return 0;
}
