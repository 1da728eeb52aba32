/* The optimiser drops the read, as nothing needs its value. */
#include "program.h"

static int first(int one, int other) {
  (void)other;
  return one;
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? first(1, data[size - 1 + PLANTED]) : 0;
}
