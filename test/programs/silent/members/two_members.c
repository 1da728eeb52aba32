/* One count that nothing limits overruns two members. */
#include "program.h"

struct Table {
  unsigned char sizes[4];
  char gap[4];
  short codes[4];
  long rest[4];
};

int target(const char *data, size_t size) {
  const int count = 4 + (PLANTED && isTriggered(data, size));
  struct Table table = {0};
  struct Table *own = opaque(&table);
  for (int i = 0; i < count; ++i)
    own->sizes[i] = 1; /* out-of-bounds-index */
  for (int i = 0; i < count; ++i)
    own->codes[i] = own->sizes[i];
  return 0;
}
