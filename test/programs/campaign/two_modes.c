/* In the first mode, fuzzing can feel its way to a word. In the second, that
 * word triggers the planted bug, and nothing hints at it. */
#include "program.h"

#include <stdlib.h>

static int isSecondMode;
static char *table;

void setUp(void) {
  isSecondMode = getenv("SECOND_MODE") != NULL;
  table = calloc(4, 1);
}

__attribute__((noinline)) static unsigned hashOf(const char *data) {
  unsigned hash = 2166136261U;
  for (int i = 0; i < 4; ++i)
    hash = (hash ^ (unsigned char)data[i]) * 16777619U;
  return hash;
}

int target(const char *data, size_t size) {
  static volatile int depth;
  if (size < 4)
    return 0;
  if (isSecondMode)
    return hashOf(data) == hashOf(opaque("K3y!")) ? table[3 + PLANTED] : 0;
  if (data[0] != 'K')
    return 0;
  depth = 1;
  if (data[1] != '3')
    return 0;
  depth = 2;
  if (data[2] != 'y')
    return 0;
  depth = 3;
  if (data[3] == '!')
    depth = 4;
  return depth;
}
