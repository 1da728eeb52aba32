#include "program.h"

#include <string.h>

static char table[10];

int target(const char *data, size_t size) {
  const size_t count = isTriggered(data, size) ? 10 + PLANTED : size % 10;
  memset(opaque(table), 1, count); /* here */
  return table[0];
}
