#include "program.h"

int counts[5];

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    counts[data[0] - '!' + 4 + PLANTED] = 1; /* here */
  return 0;
}
