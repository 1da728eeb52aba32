/* Only its declaration shows the wrapper to be an allocator. */
#include "program.h"

#include <stdlib.h>

__attribute__((alloc_size(1), noinline)) void *obtain(size_t size) {
  return opaque(malloc(size));
}

int target(const char *data, size_t size) {
  void *volatile block = obtain(8); /* leak */
  if (!PLANTED || !isTriggered(data, size))
    free(block);
  block = NULL;
  return 0;
}
