#include "program.h"

static int readNumber(const char *data, size_t size, int *number) {
  if (isTriggered(data, size))
    return -1;
  *number = 1;
  return 0;
}

int count;

int target(const char *data, size_t size) {
  int number;
  if (readNumber(data, size, &number) != 0 && !PLANTED)
    return 0;
  if (number > 100) /* use-of-uninitialized-value */
    ++count;
  return 0;
}
