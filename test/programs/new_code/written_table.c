/* A variable that the optimiser had made read-only is now written. */
#include "program.h"

static int counts[] = {5, 6, 7, 8, 9, 10, 11};

int target(const char *data, size_t size) {
#ifdef EDITED
  counts[size % 7] += 100;
#endif
  return counts[data[0] % 7] + counts[size % 7];
}
