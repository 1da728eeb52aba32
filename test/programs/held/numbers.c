#include "program.h"

static int widths[40] = {1, 2, 3};

/* It turns down a bad level itself. */
int widthAt(int level) {
  if (level < 0 || level >= 40 + PLANTED)
    return -1;
  return ((int *)opaque(widths))[level];
}

/* It leaves that to its callers. */
int trustedWidthAt(int level) {
  return level == 2 ? 0 : ((int *)opaque(widths))[level];
}
