/* More stack would do for it too, but it is one frame that is too large. */
#include "program.h"

int target(const char *data, size_t size) {
  volatile char room[size > 1000 && PLANTED ? 12 << 20 : 1];
  room[0] = size > 0 ? data[0] : 0;
  return *(char *)opaque((char *)room);
}
