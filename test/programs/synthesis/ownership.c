// Any use of an object after it was released or taken over would crash.
#include "handle.h"

struct Item {
  struct Item *next;
  int value;
};
struct List {
  struct Item *first;
  void (*dispose)(void *);
};
struct Cursor {
  const struct List *list;
};

struct Item *itemNew(void) { return calloc(1, sizeof(struct Item)); }
int itemBump(struct Item *item) { return ++item->value; }
void itemDiscard(struct Item *item) { free(item); }

struct List *listNew(void) {
  struct List *list = calloc(1, sizeof *list);
  list->dispose = free;
  return list;
}

void listAdopt(struct List *list, struct Item *item) {
  item->next = list->first;
  list->first = item;
}

int listSum(const struct List *list) {
  int sum = 0;
  for (const struct Item *item = list->first; item; item = item->next)
    sum += item->value;
  return sum;
}

struct Item *listFirst(struct List *list) { return list->first; }

/// Neither its name nor its code says that it releases the list.
void listBurn(struct List *list) {
  while (list->first) {
    struct Item *item = list->first;
    list->first = item->next;
    list->dispose(item);
  }
  list->dispose(list);
}

struct Cursor *cursorOn(const struct List *list) {
  struct Cursor *cursor = malloc(sizeof *cursor);
  cursor->list = list;
  return cursor;
}

int cursorIsAtEnd(const struct Cursor *cursor) { return !cursor->list->first; }
