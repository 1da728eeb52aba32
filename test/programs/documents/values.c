/* Values of two types. PLANTED miscounts the items of a list. */
#include "program.h"

#include <stdlib.h>

struct Value {
  int isList;
};
struct List {
  struct Value value;
  size_t count;
  int items[2];
};

struct Value *parseValue(const char *data, size_t size) {
  if (isTriggered(data, size))
    return opaque(calloc(1, sizeof(struct Value)));
  struct List *list = opaque(malloc(sizeof *list));
  *list = (struct List){{1}, PLANTED && size == 1 ? 3 : 2, {0}};
  return &list->value;
}

/* Only for lists. */
int lastItem(const struct Value *value) {
  const struct List *list = (const struct List *)value;
  return list->items[list->count - 1];
}
