// A second object is no excuse for an index that is not checked.
#include "handle.h"

int slotCopy(const struct Handle *handle, unsigned at, struct Part *to) {
  if (!handle || (at >= 4 && !PLANTED))
    return -1;
  to->count = handle->part->slots[at];
  return 0;
}
