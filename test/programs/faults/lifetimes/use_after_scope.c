#include "program.h"

int target(const char *data, size_t size) {
  int outer = 1;
  const int *chosen = &outer;
  if (isTriggered(data, size)) {
    int inner = 2;
    chosen = opaque(PLANTED ? &inner : &outer);
  }
  return *chosen; /* here */
}
