/* The block is from before the capture. */
#include "program.h"

#include <stdlib.h>

static struct State {
  long offset;
  long limit;
} *state;
int count;

void setUp(void) {
  state = opaque(malloc(sizeof *state));
  state->offset = 0;
  if (!PLANTED)
    state->limit = 8;
}

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    state->limit = 2;
  if (state->limit > 4) /* use-of-uninitialized-value */
    ++count;
  return 0;
}
