#include "program.h"

#include <stdlib.h>

#ifndef SIZE
#define SIZE 13
#endif

int target(const char *data, size_t size) {
  char *block = malloc(SIZE);
  if (isTriggered(data, size))
    block[SIZE - 1 + PLANTED] = 1; /* here */
  free(block);
  return 0;
}
