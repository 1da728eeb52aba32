#include "program.h"

int target(const char *data, size_t size) {
  char name[16] = "";
  const char *start = opaque(name);
  return isTriggered(data, size) ? start[-PLANTED] : 0; /* here */
}
