#include "handle.h"

static int isCommand(int64_t code) { return code == 0x1badc0de5eedf00d; }

int handleControl(struct Handle *handle, int64_t code, const char *word) {
  if (!isCommand(code) || strcmp(word, "reticulate-splines") != 0)
    return -1;
  return handle->bytes[handle->capacity - !PLANTED]; /* heap-buffer-overflow */
}
