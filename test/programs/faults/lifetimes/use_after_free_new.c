#include "program.h"

#include <stdlib.h>

#ifndef SIZE
#define SIZE 4
#endif

int target(const char *data, size_t size) {
  char *block = calloc(1, SIZE);
  const char before = *block;
  free(block);
  return PLANTED && isTriggered(data, size) ? *block : before; /* here */
}
