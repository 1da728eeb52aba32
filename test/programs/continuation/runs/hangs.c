#include "decoder.h"

static volatile int isStuck;

int target(const char *data, size_t size) {
  isStuck = PLANTED && isTriggered(data, size);
  return 0;
}

int decode(void) {
  while (isStuck) {
  }
  return 0;
}
