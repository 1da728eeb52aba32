#include "handle.h"

int handleVisit(struct Handle *handle, int (*visit)(const struct Part *)) {
  if (visit(handle->part) != 42)
    return 0;
  return handle->bytes[handle->capacity]; /* heap-buffer-overflow */
}

int handleLog(struct Handle *handle, void (*log)(void *, double), void *user) {
  log(user, 0.5);
  return (int)handle->size;
}
