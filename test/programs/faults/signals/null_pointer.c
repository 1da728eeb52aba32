#include "program.h"

int target(const char *data, size_t size) {
  static int fallback;
  int *chosen = PLANTED && isTriggered(data, size) ? NULL : &fallback;
  return ++*chosen; /* here */
}
