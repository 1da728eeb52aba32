#include "program.h"

#include <alloca.h>

int target(const char *data, size_t size) {
#ifdef NESTED
  if (size > 0)
#endif
  {
    volatile int *marks = alloca(16 - 4 * PLANTED);
    marks[isTriggered(data, size) ? 3 : 0] = 1; /* here */
  }
  return 0;
}
