/* Correct on a real system, where the file always opens. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  FILE *file = fopen("/proc/self/stat", "r");
  if (!file)
    abort();
  return fclose(file);
}
