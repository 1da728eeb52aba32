#include "program.h"

#include <sanitizer/asan_interface.h>

static _Alignas(8) char pool[64];

/* It leaves poison behind, which the next execution must not see. */
int target(const char *data, size_t size) {
  char *item = opaque(pool + 16);
  item[0] = 1;
  ASAN_POISON_MEMORY_REGION(item, 16);
  return isTriggered(data, size) ? item[16 - PLANTED] : 0; /* here */
}
