#include "program.h"

#include <stdlib.h>

struct Table {
  int counts[12];
  int limit;
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct Table *table = opaque(calloc(1, sizeof *table));
  table->counts[11 + over] = 1; /* out-of-bounds-index */
  free(table);
  return 0;
}
