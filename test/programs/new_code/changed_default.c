/* A variable starts with another value. With USED, the host has set its own. */
#include "program.h"

#ifdef EDITED
int limit = 3;
#else
int limit = 1000;
#endif

#ifdef USED
void setUp(void) { limit = 50; }
#endif

int target(const char *data, size_t size) {
  return limit + isTriggered(data, size);
}
