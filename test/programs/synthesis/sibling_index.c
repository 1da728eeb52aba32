// No function checks its handle. Two check their index, so the third has
// forgotten to. An offset is for the caller to get right in all of them.
#include "handle.h"

int slotGet(const struct Handle *handle, unsigned index) {
  return index < 4 ? handle->part->slots[index] & 0xff : -1;
}

int slotClear(struct Handle *handle, unsigned index) {
  if (index >= 4)
    return -1;
  handle->part->slots[index] = 0;
  return 0;
}

int slotIsSet(const struct Handle *handle, unsigned index) {
  if (index >= 4 && !PLANTED)
    return -1;
  return handle->part->slots[index] != 0;
}

int slotPeek(const struct Handle *handle, unsigned offset) {
  return handle->part->slots[offset];
}

/// This index is one into the caller's own part.
int slotSwap(struct Handle *handle, const struct Part *part, unsigned index) {
  if (handle->size > 0)
    return -1;
  return part->slots[index] & 0xff;
}
