#include "program.h"

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  double scale;
  if (!forgets)
    scale = 0.5;
  if (scale > 1) /* use-of-uninitialized-value */
    ++count;
  return 0;
}
