/* A cursor may only suit the pad that it is of. */
#include "pad.h"

struct Cursor {
  int offset;
};

Cursor *cursorNew(const Pad *pad) {
  Cursor *cursor = malloc(sizeof *cursor);
  if (cursor)
    cursor->offset = pad->isFed;
  return cursor;
}

int padMarkAt(const Pad *pad, const Cursor *cursor, const char *data,
              size_t size) {
  const int offset = *(const volatile int *)&cursor->offset;
  if (size == 0)
    return 0;
  return *markOf(pad, data) + offset; /* segv */
}
