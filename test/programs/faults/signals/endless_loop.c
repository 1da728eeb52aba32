#include "program.h"

int target(const char *data, size_t size) {
  volatile unsigned left = isTriggered(data, size) ? 101 : 0;
  while (left != 0) /* here */
    left -= 1 + PLANTED;
  return 0;
}
