#include "program.h"

#include <stdlib.h>

static void *block;

void setUp(void) {
  block = malloc(8);
  if (PLANTED)
    free(block);
}

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    free(block); /* here */
  return 0;
}
