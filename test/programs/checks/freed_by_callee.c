/* One field is read before and after two calls. The first cannot free it, so no
 * check is needed after that. With the planted bug, the second frees it. */
#include "program.h"

#include <stdlib.h>

struct Counter {
  int value;
};

__attribute__((noinline)) static void bump(struct Counter *counter) {
  ++counter->value;
}

__attribute__((noinline)) static void finish(struct Counter *counter,
                                             int frees) {
  bump(counter);
  if (frees)
    free(counter);
}

int target(const char *data, size_t size) {
  struct Counter *counter = calloc(1, sizeof *counter);
  if (!counter)
    return -1;
  int sum = counter->value;
  bump(counter);
  sum += counter->value;
  const int frees = PLANTED && isTriggered(data, size);
  finish(counter, frees);
  sum += counter->value;
  if (!frees)
    free(counter);
  return sum;
}
