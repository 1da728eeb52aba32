/* Code behind a setting, the environment, a word and an allocation. */
#include "box.h"

#include <stdlib.h>
#include <string.h>

struct Box {
  int flags;
};

static volatile int sink;

Box *boxNew(void) { return calloc(1, sizeof(Box)); }
void boxFree(Box *box) { free(box); }
void boxSetFlags(Box *box, int flags) { box->flags = flags; }

static void workLong(void) {
  sink = 1;
  sink = 2;
  sink = 3;
  sink = 4;
  sink = 5;
  sink = 6;
  sink = 7;
  sink = 8;
  sink = 9;
  sink = 10;
  sink = 11;
  sink = 12;
  sink = 13;
  sink = 14;
  sink = 15;
  sink = 16;
  sink = 17;
  sink = 18;
  sink = 19;
  sink = 20;
}

int boxParse(Box *box, const char *data, size_t size) {
  if (box->flags == 0x400)
    workLong();
  if (getenv("BOX_DEBUG"))
    sink = 1;
  if (size > 8 && memcmp(data, "<rare/>", 7) == 0)
    sink = 2;
  char *copy = malloc(size + 1);
  if (!copy)
    sink = 3;
  sink = copy != opaque(copy);
  free(copy);
  return 0;
}
