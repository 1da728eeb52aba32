#include "program.h"

#include <limits.h>

int count;

int target(const char *data, size_t size) {
  const int isLarge = PLANTED && isTriggered(data, size);
  const int offset = isLarge ? INT_MAX : 4;
  if (offset + (int)size > 100) /* signed-integer-overflow */
    return 0;
  ++count;
  return 0;
}
