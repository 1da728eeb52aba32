/* Copying the struct, with its padding, is no use. */
#include "program.h"

#include <stdlib.h>

struct Header {
  char version;
  long flags;
};
struct Header last;
int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  struct Header *header = opaque(malloc(sizeof *header));
  header->version = 1;
  if (!forgets)
    header->flags = 0;
  last = *header;
  if (header->flags & 1) /* use-of-uninitialized-value */
    ++count;
  free(header);
  return 0;
}
