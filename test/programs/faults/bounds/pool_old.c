#include "program.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

/* Poisoned before the capture. */
static char *pool;

void setUp(void) {
  pool = malloc(256);
  ASAN_POISON_MEMORY_REGION(pool, 256);
  ASAN_UNPOISON_MEMORY_REGION(pool + 32, 13);
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? pool[44 + PLANTED] = 1 : 0; /* here */
}
