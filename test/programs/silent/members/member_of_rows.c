#include "program.h"

#include <stdlib.h>

struct Grid {
  char cells[4][4];
  long sum;
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct Grid *grid = opaque(calloc(1, sizeof *grid));
  grid->cells[3 + over][1] = 1; /* out-of-bounds-index */
  free(grid);
  return 0;
}
