#include "program.h"
#include "state.h"

#include <assert.h>
#include <stdlib.h>

static long expected;

void setUp(void) {
  srandom(1);
  expected = random();
  srandom(1);
}

void checkAndChange(void) {
  const long drawn = random();
  assert(drawn == expected && !getenv("CHANGED"));
  setenv("CHANGED", "1", 1);
}
