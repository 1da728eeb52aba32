#include "program.h"

#include <stdlib.h>

/* The twin allocates as much in all, but little at a time. */
int target(const char *data, size_t size) {
  for (int i = 0; i < 400 && isTriggered(data, size); ++i) {
    void *block = opaque(malloc(100000)); /* here */
    if (!PLANTED)
      free(block);
  }
  return 0;
}
