/* 28 calls, each in another state. The planted bug is only in the last but one.
 * The last may not be given the option that all the others take. */
#include "program.h"

#include <stdlib.h>

static int state;
static char *table;

__attribute__((noinline)) int parse(const char *data, size_t size,
                                    int options) {
  if (state == 26 && isTriggered(data, size))
    return table[3 + PLANTED];
  if (!(options & 4))
    return 0;
  return state == 27 ? *(int *)opaque(NULL) : 2;
}

int main(void) {
  table = calloc(4, 1);
  int sum = 0;
  for (state = 0; state < 28; ++state)
    sum += parse("hello", 5, 0);
  return sum;
}
