#include "state.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static int calls;

/* Their pages are kept from one execution to the next, but not their bytes. */
void checkAndChange(void) {
  assert(calls == 0);
  ++calls;
  for (size_t size = 100000; size <= 4000000; size *= 3) {
    volatile char *block = calloc(1, size);
    for (size_t at = 0; at < size; at += size / 7) {
      assert(block[at] == 0);
      block[at] = 'x';
    }
    if (size > 500000)
      free((char *)block);
  }
}
