/* What looks like a failure only asks for more. */
#include "pad.h"

int padFeed(Pad *pad, const char *data, size_t size) {
  if (size == 0 || data[0] == '.')
    return 0;
  pad->isFed = 1;
  return -2;
}

int padFinish(const Pad *pad, const char *data, size_t size) {
  if (!pad->isFed || size == 0)
    return 0;
  return *markOf(pad, data); /* segv */
}
