#include "handle.h"

int handleLoad(struct Handle *handle, const uint8_t *data, size_t size) {
  if (!handleIsSealed(handle) || size < 2 || data[0] != 'Q')
    return -1;
  const size_t at = data[1];
  if (at >= handle->capacity + PLANTED)
    return -1;
  handle->bytes[at] = 1; /* heap-buffer-overflow */
  return 0;
}
