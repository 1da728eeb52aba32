// Nothing calls these, so a linker that collects garbage drops them.
#include "handle.h"

int droppedIndex(const char *name);
/// No file defines it.
extern int droppedCount;

int lookUp(struct Handle *handle, const char *name) {
  return handle->bytes[droppedIndex(name)]; /* heap-buffer-overflow */
}

int countUp(void) { return ++droppedCount; }
