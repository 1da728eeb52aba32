#include "handle.h"

int handleSkip(struct Handle *handle, const uint8_t *data, size_t size) {
  for (volatile size_t at = 0; at < size;) /* timeout */
    at += data[at] % 32 == 30 ? !PLANTED : 1;
  return (int)handle->size;
}
