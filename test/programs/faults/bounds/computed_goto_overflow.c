#include "program.h"

#include <stdlib.h>

static char *block;

void setUp(void) { block = malloc(4); }

int target(const char *data, size_t size) {
  static const void *const steps[] = {&&done, &&store};
  goto *steps[isTriggered(data, size)];
store:
  block[3 + PLANTED] = 1; /* here */
done:
  return 0;
}
