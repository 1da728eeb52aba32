/* A snapshot of 48 MB that do not compress, and a call that needs nothing. */
#include "program.h"

#include <stdlib.h>

static unsigned *noise;

void setUp(void) {
  enum { Count = 12 << 20 };
  noise = calloc(Count, sizeof *noise);
  for (size_t i = 1; i < Count; ++i)
    noise[i] = noise[i - 1] * 1664525U + 1013904223U;
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) && noise[1] == 0;
}
