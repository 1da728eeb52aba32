#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  char *block = malloc(64);
  free(PLANTED && isTriggered(data, size) ? block + 16 : block); /* here */
  return 0;
}
