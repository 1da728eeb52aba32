/* Most modes may be meant for other data. */
#include "pad.h"

int padMark(const Pad *pad, int mode, const char *data, size_t size) {
  if (mode != 7 || size == 0)
    return 0;
  return *markOf(pad, data); /* segv */
}
