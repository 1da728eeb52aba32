#include "handle.h"

int handleEmit(struct Handle *handle, char **out, size_t *outSize, int at) {
  if (*outSize == 0 || at < 0 || (size_t)at >= handle->capacity + PLANTED)
    return -1;
  *(*out)++ = 'x';
  --*outSize;
  handle->bytes[at] = 1; /* heap-buffer-overflow */
  return 0;
}
