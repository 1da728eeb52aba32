/* One allocation is checked, and its error path has the bug. The other is not.
 */
#include "box.h"

#include <stdlib.h>
#include <string.h>

struct Box {
  char *name;
};

Box *boxNew(void) {
  Box *box = opaque(malloc(sizeof *box));
  box->name = NULL;
  return box;
}

int boxAdd(Box *box, const char *name) {
  free(box->name);
  if (!PLANTED)
    box->name = NULL;
  char *copy = strdup(name);
  if (!copy)
    return -1;
  box->name = copy;
  return 0;
}

void boxFree(Box *box) {
  free(box->name); /* double-free */
  free(box);
}
