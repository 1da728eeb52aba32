#include "program.h"

#include <stdlib.h>

/* Two buffers, so that neither is simply the last block. */
int target(const char *data, size_t size) {
  const size_t length = isTriggered(data, size) ? 3 << 19 : 3;
  char *buffers[2] = {NULL, NULL};
  for (size_t i = 0; i < 2 * length; ++i) {
    char *grown = realloc(buffers[i % 2], i / 2 + 1);
    grown[i / 2] = 1;
    buffers[i % 2] = grown;
  }
  const int last = buffers[0][length - 1 + (PLANTED && length > 3)] != 0;
  free(buffers[0]);
  free(buffers[1]);
  return last;
}
