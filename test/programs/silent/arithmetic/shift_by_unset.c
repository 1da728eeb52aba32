/* Only the bytes that a new block has in the sandbox make the count so large.
 */
#include "program.h"

#include <stdlib.h>

int count;

int target(const char *data, size_t size) {
  unsigned char *width = opaque(malloc(1));
  if (!PLANTED || !isTriggered(data, size))
    *width = 1;
  if (1U << *width == 2)
    ++count;
  free(width);
  return 0;
}
