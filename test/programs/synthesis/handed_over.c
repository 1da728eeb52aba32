// A bag takes an item over, even if there is no bag. What it lends is not the
// caller's to give away.
#include "handle.h"

struct Item {
  int weight;
};
struct Bag {
  struct Item *item;
};

struct Bag *bagNew(void) {
  struct Bag *bag = malloc(sizeof *bag);
  bag->item = calloc(1, sizeof *bag->item);
  return bag;
}

struct Item *bagLend(const struct Bag *bag) { return opaque(bag->item); }

int bagPut(struct Bag *bag, struct Item *item) {
  if (!bag) {
    free(opaque(item));
    return -1;
  }
  bag->item->weight += item->weight;
  return 0;
}

void bagFree(struct Bag *bag) {
  free(bag->item);
  free(bag);
}
