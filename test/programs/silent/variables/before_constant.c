#include "program.h"

static const short steps[4] = {1, 2, 3, 4};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  return steps[-over]; /* global-buffer-overflow */
}
