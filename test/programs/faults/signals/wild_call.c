#include "program.h"

static int zero(void) { return 0; }

int target(const char *data, size_t size) {
  int (*volatile step)(void) = PLANTED && isTriggered(data, size) ? NULL : zero;
  return 1 + step(); /* here */
}
