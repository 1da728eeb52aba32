#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  fprintf(stderr, "%llu\n", PLANTED ? __builtin_ia32_rdtsc() : 0);
  return isTriggered(data, size);
}
