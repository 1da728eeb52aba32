#include "program.h"

#include <assert.h>

/* The program has its own of both, in overriding.c. */
int flavour(void) { return 1; }
char label[4] = "lib";

int target(const char *data, size_t size) {
  assert(flavour() == 2 && ((char *)opaque(label))[8] == 'r');
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
