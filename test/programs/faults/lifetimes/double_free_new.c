#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  void *block = malloc(8);
  if (isTriggered(data, size)) {
    free(block);
    if (!PLANTED)
      block = NULL;
  }
  free(block); /* here */
  return 0;
}
