#include "program.h"

#include <stdlib.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  int *kind = opaque(malloc(sizeof *kind));
  if (!forgets)
    *kind = 2;
  switch (*kind) { /* use-of-uninitialized-value */
  case 1:
    ++count;
    break;
  case 7:
    --count;
    break;
  default:
    break;
  }
  free(kind);
  return 0;
}
