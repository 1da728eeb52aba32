// The option only turns on the code in which some data overflow a block of the
// library's.
#include "handle.h"

int tallyWith(const struct Handle *handle, const uint8_t *data, size_t size,
              int options) {
  if ((options & 1) == 0 || size == 0)
    return 0;
  return handle->part->slots[data[0] % 6 * PLANTED]; /* heap-buffer-overflow */
}
