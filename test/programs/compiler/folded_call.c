#include "program.h"

void missing(void);

static int isEnabled(void) { return 0; }

/* Only links because the optimiser deletes the call. */
int target(const char *data, size_t size) {
  if (isEnabled())
    missing();
  return isTriggered(data, size);
}
