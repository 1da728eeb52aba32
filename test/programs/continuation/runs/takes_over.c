#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  free(realloc((char *)data, size + 1));
  return 1;
}
