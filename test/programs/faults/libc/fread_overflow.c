#include "program.h"

#include <stdio.h>
#include <stdlib.h>

int target(const char *data, size_t size) {
  FILE *stream = fopen("/dev/zero", "r");
  char *block = opaque(malloc(8));
  const size_t count = isTriggered(data, size) ? 8 + PLANTED : 8;
  const int isWhole = fread(block, 1, count, stream) == count; /* here */
  free(block);
  return fclose(stream) + isWhole;
}
