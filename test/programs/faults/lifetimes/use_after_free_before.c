#include "program.h"

#include <stdlib.h>

static int *number;

void setUp(void) {
  number = calloc(1, sizeof *number);
  if (PLANTED)
    free(number);
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? *number : 0; /* here */
}
