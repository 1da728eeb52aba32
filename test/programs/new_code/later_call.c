/* The point's bug is fixed, and a function that no bitcode calls may get one.
 */
#include "program.h"

static char flags[4];
static int wasTriggered;

int target(const char *data, size_t size) {
  wasTriggered = isTriggered(data, size);
#ifdef BEFORE
  return wasTriggered ? data[size] : 0;
#else
  return 0;
#endif
}

void finish(void) { ((char *)opaque(flags))[3 + PLANTED * wasTriggered] = 1; }
