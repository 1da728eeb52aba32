/* The trace overflows on a path that is nearly as long as can be. */
#include "puzzle.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  volatile unsigned steps = 0;
  for (unsigned place = 0; place < Width; ++place)
    for (unsigned left = scoreAt(&record, place) / 4; left > 0; --left)
      steps = steps + 1; /* hottest */
  mark(Width * 60, steps);
  return 0;
}
