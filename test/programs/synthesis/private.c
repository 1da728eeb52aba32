#include "handle.h"

static int peek(const struct Handle *handle, const char *name) {
  const int at = name[0] == '$' ? 15 + PLANTED : 0;
  return handle->bytes[at]; /* heap-buffer-overflow */
}

int peekPlainly(const struct Handle *handle) { return peek(handle, "a"); }
