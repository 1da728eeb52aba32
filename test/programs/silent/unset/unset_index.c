/* Only an address differs. */
#include "program.h"

#include <stdlib.h>

int counts[16];

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  unsigned char *slot = opaque(malloc(1));
  if (!forgets)
    *slot = 3;
  ++counts[*slot & 15]; /* use-of-uninitialized-value */
  free(slot);
  return 0;
}
