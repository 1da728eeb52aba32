/* A visitor may stop the walk by returning a negative number. */
#include "box.h"

#include <stdlib.h>

struct Box {
  int count;
};

Box *boxNew(void) { return calloc(1, sizeof(Box)); }
void boxFree(Box *box) { free(box); }

int boxVisit(Box *box, int (*visit)(int item)) {
  int *items = opaque(calloc(3, sizeof *items));
  if (!items)
    return -1;
  for (int i = 0; i < 3; ++i)
    if (visit(items[i] + box->count) < 0) {
      if (PLANTED)
        free(opaque(items));
      break;
    }
  free(items); /* double-free */
  return 0;
}
