/* A buffer grows. With USED, it has captured content. */
#include "program.h"

#include <string.h>

#ifdef EDITED
char buffer[4000];
#else
char buffer[4];
#endif

#ifdef USED
void setUp(void) { buffer[0] = 1; }
#endif

int target(const char *data, size_t size) {
  memset(opaque(buffer), data[0], sizeof buffer);
  return (int)(sizeof buffer + size);
}
