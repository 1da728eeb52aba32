#include "program.h"

#include <stdlib.h>
#include <string.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  int *list = opaque(calloc(4, sizeof *list));
  list = opaque(realloc(list, 8 * sizeof *list));
  if (!forgets)
    memset(list + 4, 0, 4 * sizeof *list);
  if (list[6] < 0) /* use-of-uninitialized-value */
    ++count;
  free(list);
  return 0;
}
