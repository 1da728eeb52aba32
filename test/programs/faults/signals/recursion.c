#include "program.h"

static int descend(int depth) {
  volatile int kept = depth;
  return depth == 1000 && !PLANTED ? 0 : descend(depth + 1) + kept; /* here */
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? descend(0) : 0;
}
