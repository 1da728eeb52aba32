#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  char text[6];
  const size_t room = isTriggered(data, size) ? 6 + PLANTED : 6;
  return snprintf(opaque(text), room, "%d", 123456789); /* here */
}
