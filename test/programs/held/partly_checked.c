/* Only some data leads to where the number is an index. */
#include "program.h"

static int widths[8];

int measure(const char *data, size_t size, int style) {
  if (isTriggered(data, size))
    return ((int *)opaque(widths))[style];
  if (style > 3)
    return *(volatile int *)widths - 1;
  return 0;
}
