/* One overflow hits the heap from one entry, and the stack from the other. */
#include "program.h"

#include <stdlib.h>

static __attribute__((noinline)) int fill(volatile char *to, size_t size) {
  to[PLANTED && size == 4 ? 8 : 7] = 1;
  return 0;
}

static __attribute__((noinline)) int onHeap(size_t size) {
  char *block = malloc(8);
  fill(block, size);
  free(block);
  return 0;
}

static __attribute__((noinline)) int onStack(size_t size) {
  char local[8];
  return fill(local, size);
}

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    return onHeap(size);
  return size > 0 && data[0] == '#' ? onStack(size) : 0;
}
