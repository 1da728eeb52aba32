#include "program.h"

#include <stdlib.h>

struct Point {
  int x, y;
};
struct Path {
  struct Point points[4];
  struct Point origin;
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct Path *path = opaque(calloc(1, sizeof *path));
  path->points[3 + over].y = 1; /* out-of-bounds-index */
  free(path);
  return 0;
}
