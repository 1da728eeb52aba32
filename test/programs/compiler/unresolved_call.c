#include "program.h"

void missing(void);

/* Only loads where functions are bound at their first call. */
int target(const char *data, size_t size) {
  if (size > 1000000)
    missing();
  return isTriggered(data, size);
}
