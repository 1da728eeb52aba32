#include "program.h"

char line[8];

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  ((char *)opaque(line))[-over] = 0; /* global-buffer-overflow */
  return 0;
}
