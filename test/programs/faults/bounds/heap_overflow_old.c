#include "program.h"

#include <stdlib.h>

#ifndef SIZE
#define SIZE 13
#endif

static char *block;

void setUp(void) { block = malloc(SIZE); }

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    block[SIZE - 1 + PLANTED] = 1; /* here */
  return 0;
}
