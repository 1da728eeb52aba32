/* Only optimised code turns the recursion into a loop. */
#include "program.h"

static size_t countDown(size_t left, size_t sum) {
  return left == 0 ? sum : countDown(left - 1, sum * 3 + left);
}

int target(const char *data, size_t size) {
  return (int)countDown(size == 2 && isTriggered(data, size) ? 1000000 : 1, 0);
}
