#include "program.h"

static _Thread_local char message[12];

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  ((char *)opaque(message))[11 + over] = 0; /* global-buffer-overflow */
  return 0;
}
