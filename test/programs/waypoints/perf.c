/* The stack overflows when one block runs often, which makes the path short. */
#include "puzzle.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  volatile unsigned pushes = 0;
  volatile unsigned waits = 0;
  for (unsigned place = 0; place < Width; ++place) {
    const unsigned count = scoreAt(&record, place) / 8;
    for (unsigned left = count; left > 0; --left)
      pushes = pushes + 1;
    for (unsigned left = 2 * (32 - count); left > 0; --left)
      waits = waits + 1;
  }
  mark(Width * 29, pushes);
  return 0;
}
