/* 28 calls, each in another state. The planted bug is only in the last but one,
 * and needs an option that no call has given. The last may not be given it. */
#include "program.h"

#include <stdlib.h>

static int state;
static char *table;

__attribute__((noinline)) int parse(const char *data, size_t size,
                                    int options) {
  if (!(options & 4))
    return isTriggered(data, size);
  if (state == 27)
    return *(int *)opaque(NULL);
  return state == 26 && isTriggered(data, size) ? table[3 + PLANTED] : 2;
}

int main(void) {
  table = calloc(4, 1);
  int sum = 0;
  for (state = 0; state < 28; ++state)
    sum += parse("hello", 5, 0);
  return sum;
}
