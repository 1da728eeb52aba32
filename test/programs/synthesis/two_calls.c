#include "handle.h"

void handleCompact(struct Handle *handle) {
  if (handle->size > 4)
    return;
  handle->bytes = realloc(handle->bytes, 4); // NOLINT(bugprone-*-realloc-usage)
  if (!PLANTED)
    handle->capacity = 4;
}

int handleAppend(struct Handle *handle, const uint8_t *data, size_t size) {
  if (size > handle->capacity - handle->size)
    return -1;
  memcpy(handle->bytes + handle->size, data, size); /* heap-buffer-overflow */
  handle->size += size;
  return 0;
}
