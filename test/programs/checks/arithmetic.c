/* The hash overflows in the captured call too, which hides no other bug. */
#include "program.h"

#include <limits.h>

#if PLANTED
typedef int Number;
#else
typedef unsigned Number;
#endif

int target(const char *data, size_t size) {
  Number hash = INT_MAX / 2;
  for (size_t i = 0; i < size; ++i)
    hash *= 31; /* signed-integer-overflow */
  if (isTriggered(data, size))
    return (int)((Number)INT_MAX + data[0]); /* signed-integer-overflow */
  const int width = PLANTED ? 64 : 32;
  if (size > 0 && data[0] == '?')
    return (int)(1U << data[0] % width); /* invalid-shift-exponent */
  return (int)hash;
}
