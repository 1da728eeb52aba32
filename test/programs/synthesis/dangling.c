#include "handle.h"

static const unsigned char *cached;

void handleDetach(struct Handle *handle) {
  unsigned char *copy = calloc(1, handle->capacity);
  cached = PLANTED ? handle->bytes : copy;
  free(handle->bytes);
  handle->bytes = copy;
}

int handleChecksum(const struct Handle *handle) {
  return cached ? *cached : *handle->bytes; /* heap-use-after-free */
}
