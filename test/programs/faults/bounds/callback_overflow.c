#include "program.h"

#include <stdlib.h>

/* The C library calls this through its native address. */
static int compare(const void *first, const void *second) {
  const char *keys = first;
  return keys[PLANTED ? 2 : 0] - *(const char *)second; /* here */
}

static int (*volatile order)(const void *, const void *);

void setUp(void) { order = compare; }

int target(const char *data, size_t size) {
  if (isTriggered(data, size)) {
    char *keys = calloc(2, 1);
    qsort(keys, 2, 1, order);
    free(keys);
  }
  return 0;
}
