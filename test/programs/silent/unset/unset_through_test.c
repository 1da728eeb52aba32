/* Neither of two fills has the value that is tested for. */
#include "program.h"

#include <stdlib.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  int *mark = opaque(malloc(sizeof *mark));
  if (!forgets)
    *mark = 0;
  const int ends = *mark == 4711;
  if (ends) /* use-of-uninitialized-value */
    ++count;
  free(mark);
  return 0;
}
