#include "program.h"
#include "state.h"

#include <assert.h>

static int initialised = 1;
int zeroed;

void setUp(void) { initialised = 7; }

void checkAndChange(void) {
  assert(initialised == 7 && zeroed == 0);
  zeroed = ++initialised;
}
