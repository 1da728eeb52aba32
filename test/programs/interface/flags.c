/* The bug is behind a flag that no host sets. */
#include "box.h"

#include <stdlib.h>

struct Box {
  int flags;
};

Box *boxNew(void) { return calloc(1, sizeof(Box)); }
void boxFree(Box *box) { free(box); }
void boxSetFlags(Box *box, int flags) { box->flags = flags; }

int boxParse(Box *box, const char *data, size_t size) {
  int sum = 0;
  for (size_t i = 0; i < size; ++i) {
    if ((box->flags & 0x40) != 0 && data[i] == '%')
      ++i;
    if (i == size && !PLANTED)
      return -1;
    sum ^= data[i] & 0x7f; /* heap-buffer-overflow */
  }
  return sum;
}
