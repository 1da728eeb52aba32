#include "program.h"

int status;

int decode(int forgets) {
  int result;
  opaque(&result);
  if (!forgets)
    result = 0;
  return result; /* use-of-uninitialized-value */
}

int target(const char *data, size_t size) {
  status = decode(PLANTED && isTriggered(data, size));
  return 0;
}
