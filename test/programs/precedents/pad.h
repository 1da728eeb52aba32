/* Each library here has a bug that looks like its caller's mistake, until a
 * host makes such calls too. Each defines some of this. */
#pragma once

#include "program.h"

#include <stdlib.h>
#include <string.h>

typedef struct Pad {
  /* The last is null. */
  const int *marks[4];
  char *text;
  int isFed;
} Pad;
typedef struct Cursor Cursor;

Pad *padNew(void);
void padFree(Pad *pad);
int padMark(const Pad *pad, int mode, const char *data, size_t size);
int padCheck(const Pad *pad, const char *data, size_t size, int *error);
Cursor *cursorNew(const Pad *pad);
int padMarkAt(const Pad *pad, const Cursor *cursor, const char *data,
              size_t size);
int padFeed(Pad *pad, const char *data, size_t size);
int padFinish(const Pad *pad, const char *data, size_t size);
void padReset(Pad *pad);
void padSet(Pad *pad, const char *text);

static inline const int *markOf(const Pad *pad, const char *data) {
  return pad->marks[data[0] & (PLANTED ? 3 : 1)];
}
