// Objects that a field and a global lead to.
#include "handle.h"

struct Registry {
  int *counts;
};
static struct Registry *registry;

__attribute__((constructor)) static void start(void) {
  registry = malloc(sizeof *registry);
  registry->counts = calloc(8, sizeof(int));
}

int registryTotal(void) { return registry->counts[0]; }

int registryCount(struct Registry *own, const char *name) {
  if (name[0] != '#' || (unsigned char)name[1] >= '0' + 8 + PLANTED ||
      name[1] < '0')
    return -1;
  return ++own->counts[name[1] - '0']; /* heap-buffer-overflow */
}

int partSet(struct Part *part, int slot) {
  if (slot < 0 || slot >= part->count + PLANTED)
    return -1;
  return part->slots[slot] = 1; /* heap-buffer-overflow */
}
