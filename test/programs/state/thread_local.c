#include "program.h"
#include "state.h"

#include <assert.h>

static _Thread_local int depth = 1;

void setUp(void) { depth = 7; }

void checkAndChange(void) {
  assert(depth == 7);
  ++depth;
}
