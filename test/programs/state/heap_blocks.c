#include "program.h"
#include "state.h"

#include <assert.h>
#include <stdlib.h>

static char *block;

void setUp(void) { block = calloc(1, 100); }

/* The old block is live again, and new ones are as new. */
__attribute__((no_sanitize("memory"))) void checkAndChange(void) {
  assert(block && block[99] == 0);
  free(block);
  block = NULL;
  for (size_t size = 8; size <= 8 << 20; size *= 1024) {
    char *fresh = opaque(malloc(size));
    assert(fresh[0] != 'x');
    fresh[0] = 'x';
  }
}
