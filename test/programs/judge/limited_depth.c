/* Its limit suits the real frames, whose variables have no guards. */
#include "program.h"

#ifndef LINE
#define LINE 900
#endif

#define TOUCH(name)                                                            \
  char name;                                                                   \
  opaque(&(name))
#define TOUCH_EIGHT(name)                                                      \
  TOUCH(name##0);                                                              \
  TOUCH(name##1);                                                              \
  TOUCH(name##2);                                                              \
  TOUCH(name##3);                                                              \
  TOUCH(name##4);                                                              \
  TOUCH(name##5);                                                              \
  TOUCH(name##6);                                                              \
  TOUCH(name##7)

static __attribute__((noinline)) int nest(const char *data, size_t size,
                                          int depth) {
  char line[LINE];
  opaque(line);
  TOUCH_EIGHT(first);
  TOUCH_EIGHT(second);
  if (size < 3 || data[0] != '(' || data[2] != ' ' ||
      (depth == 7000 && !PLANTED))
    return 0;
  return nest(data + 3, size - 3, depth + 1) + 1;
}

int target(const char *data, size_t size) { return nest(data, size, 0); }
