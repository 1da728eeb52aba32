#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  char name[8];
  const size_t count = isTriggered(data, size) ? 8 + PLANTED : size % 8;
  strncpy(opaque(name), opaque("a"), count); /* here */
  return 0;
}
