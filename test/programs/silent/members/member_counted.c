/* It reads and writes, which is one fault. The sanitizer lets ++ pass on the
 * element just behind the array. */
#include "program.h"

struct Table {
  int counts[12];
  int limits[8];
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct Table table = {0};
  struct Table *own = opaque(&table);
  for (size_t i = 0; i < size; ++i)
    ++own->counts[11 + over * (data[i] & 3) * 2]; /* out-of-bounds-index */
  return 0;
}
