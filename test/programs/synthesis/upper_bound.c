// One function has forgotten that an index can be negative. For the other, a
// negative one has a meaning, and shows no check.
#include "handle.h"

int slotBelow(const struct Handle *handle, int index) {
  if (index >= 4 || (index < 0 && !PLANTED))
    return 0;
  return handle->part->slots[index];
}

int slotOrLast(const struct Handle *handle, int position) {
  return handle->part->slots[position < 0 ? 3 : position];
}
