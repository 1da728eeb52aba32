/* A failed load leaves a dangling pointer for the host's usual clean-up. */
#include <stdlib.h>

#include "program.h"

static char *volatile kept;

int target(const char *data, size_t size) {
  kept = malloc(8);
  if (!isTriggered(data, size))
    return 0;
  free(kept);
  if (!PLANTED)
    kept = NULL;
  return -1;
}

void windDown(void) { free(kept); }
