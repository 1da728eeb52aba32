/* One of two errors is stored without a look at where. */
#include "pad.h"

int padCheck(const Pad *pad, const char *data, size_t size, int *error) {
  if (size > 0 && data[0] == '!' && (PLANTED || error))
    *(volatile int *)error = 2; /* segv */
  else if (error)
    *error = pad->isFed;
  return 0;
}
