#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  char text[8];
  volatile long count = isTriggered(data, size) ? -PLANTED : 1;
  memset(opaque(text), 0, count); /* here */
  return 0;
}
