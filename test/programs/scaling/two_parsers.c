/* Two points, each with lines and a planted bug of its own. */
#include "program.h"

static volatile int sink;

int parseFirst(const char *data, size_t size) {
  for (size_t i = 0; i < size && i < 16; ++i)
    if (data[i] == '(')
      ++sink;
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}

int parseSecond(const char *data, size_t size) {
  for (size_t i = 0; i < size && i < 16; ++i)
    if (data[i] == '[')
      --sink;
  return isTriggered(data, size) ? 9 / (int)(size / 65536 + 1 - PLANTED) : 0;
}
