/* An odd length is the caller's duty. What the bytes hold is not. */
#include "program.h"

#include <assert.h>

static int sumWindow(const char *window, size_t size) {
  assert(size % 2 == 1);
  assert(!PLANTED || !isTriggered(window, size)); /* abort */
  return (int)size;
}

int target(const char *data, size_t size) { return sumWindow(data, size); }
