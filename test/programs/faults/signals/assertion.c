#include "program.h"

#include <assert.h>

int target(const char *data, size_t size) {
  const int depth = isTriggered(data, size) ? -PLANTED : 1;
  assert(depth >= 0); /* here */
  return depth;
}
