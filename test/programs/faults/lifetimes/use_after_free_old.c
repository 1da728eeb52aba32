#include "program.h"

#include <stdlib.h>

static int *number;

void setUp(void) { number = calloc(1, sizeof *number); }

int target(const char *data, size_t size) {
  const int before = *number;
  free(number);
  return PLANTED && isTriggered(data, size) ? *number : before; /* here */
}
