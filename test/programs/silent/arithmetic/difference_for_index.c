#include "program.h"

#include <limits.h>

int counts[16];

int target(const char *data, size_t size) {
  const int isLarge = PLANTED && isTriggered(data, size);
  const long start = isLarge ? LONG_MIN : 4;
  const long distance = start - (long)size; /* signed-integer-overflow */
  ++counts[distance & 15];
  return 0;
}
