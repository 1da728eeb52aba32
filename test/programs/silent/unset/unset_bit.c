/* The other bits of the byte stay unset in both. */
#include "program.h"

#include <stdlib.h>

struct Flags {
  unsigned isOpen : 1, isDirty : 1, level : 6;
};
int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  struct Flags *flags = opaque(malloc(sizeof *flags));
  flags->isOpen = 1;
  if (flags->isOpen)
    ++count;
  if (!forgets)
    flags->isDirty = 0;
  if (flags->isDirty) /* use-of-uninitialized-value */
    ++count;
  free(flags);
  return 0;
}
