#include "program.h"

#include <string.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  struct {
    int first, second;
  } one, other;
  one.first = 1;
  if (!forgets)
    one.second = 2;
  memcpy(opaque(&other), &one, sizeof one);
  if (other.second) /* use-of-uninitialized-value */
    ++count;
  return 0;
}
