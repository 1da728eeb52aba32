#include "program.h"

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  int mode;
  if (!forgets)
    mode = 1;
  if (mode == 4711) /* use-of-uninitialized-value */
    ++count;
  return 0;
}
