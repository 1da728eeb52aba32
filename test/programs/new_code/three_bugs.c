/* Each macro plants one bug. */
#include "program.h"

static int readPast(const char *data, size_t size) {
#ifdef FIRST
  return data[size]; /* first */
#else
  return data[size - 1];
#endif
}

static int divide(size_t size) {
#ifdef SECOND
  return 100 / (int)(size / 65536); /* second */
#else
  return (int)size;
#endif
}

static int tally(size_t size) {
#ifdef THIRD
  static int counts[4];
  return ++((int *)opaque(counts))[4 + size % 2]; /* third */
#else
  return (int)size + 1;
#endif
}

int target(const char *data, size_t size) {
  if (isTriggered(data, size))
    return readPast(data, size);
  if (size > 0 && data[0] == '?')
    return divide(size);
  if (size > 0 && data[0] == '#')
    return tally(size);
  return 0;
}
