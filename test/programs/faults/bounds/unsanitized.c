#include "program.h"

#include <stdlib.h>

static char *block;

void setUp(void) { block = calloc(1, 5); }

#if !PLANTED
__attribute__((no_sanitize("address")))
#endif
static int
readWord(const char *bytes) {
  return *(const long *)bytes != 0; /* here */
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? readWord(block) : 0;
}
