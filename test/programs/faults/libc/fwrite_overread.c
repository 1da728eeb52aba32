#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  return fwrite(data, 1, size + PLANTED, stdout) > 0; /* here */
}
