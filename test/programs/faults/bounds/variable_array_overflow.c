#include "program.h"

int target(const char *data, size_t size) {
  char copy[size + 1];
  char *bytes = opaque(copy);
  if (isTriggered(data, size))
    bytes[size + PLANTED] = 0; /* here */
  return 0;
}
