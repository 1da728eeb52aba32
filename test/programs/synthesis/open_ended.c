// Its objects are smaller than their type.
#include "handle.h"

struct Matches {
  size_t count;
  size_t offsets[1 << 16];
};

struct Matches *matchesNew(void) {
  struct Matches *matches = calloc(3, sizeof(size_t));
  matches->count = 2;
  return matches;
}

size_t matchesAt(const struct Matches *matches, size_t index) {
  if (index >= matches->count + PLANTED)
    return 0;
  return matches->offsets[index]; /* heap-buffer-overflow */
}
