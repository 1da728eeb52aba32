#include "program.h"

#include <stdlib.h>

struct point {
  int x, y;
};
struct path {
  struct point points[4];
  struct point origin;
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct path *path = opaque(calloc(1, sizeof *path));
  path->points[3 + over].y = 1; /* out-of-bounds-index */
  free(path);
  return 0;
}
