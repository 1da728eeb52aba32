#include "program.h"

#include <string.h>

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  char line[64];
  memset(line, 'a', forgets ? 40 : sizeof line);
  for (size_t i = 0; i < sizeof line; ++i)
    if (line[i] == '\n') /* use-of-uninitialized-value */
      ++count;
  return 0;
}
