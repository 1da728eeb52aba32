/* The crash has nothing to do with the unset value before it. */
#include "program.h"

int count;

int target(const char *data, size_t size) {
  const int isFaulty = PLANTED && isTriggered(data, size);
  int mode;
  if (!isFaulty)
    mode = 1;
  if (mode == 4711)
    ++count;
  return *(int *)opaque(isFaulty ? NULL : &count); /* segv */
}
