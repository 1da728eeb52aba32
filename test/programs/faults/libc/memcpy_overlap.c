#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  char text[32] = "abcdefghijklmnop";
  const size_t count = isTriggered(data, size) ? 8 + PLANTED : size % 8;
  memcpy(opaque(text), text + 8, count); /* here */
  return text[0];
}
