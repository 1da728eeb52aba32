#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  static const char zeros[5000];
  if (!isTriggered(data, size) || size >= sizeof zeros)
    return 0;
  return memcmp(data, zeros, size + PLANTED) == 0; /* here */
}
