#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  if (isTriggered(data, size)) {
    if (PLANTED)
      abort(); /* here */
    return -1;
  }
  return 0;
}
