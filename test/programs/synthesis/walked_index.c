// Every position beyond the list's end faults at one address.
#include "handle.h"

struct Link {
  const struct Link *volatile next;
  int value;
};

int linkValue(const struct Handle *handle, unsigned position) {
  static struct Link links[] = {{links + 1, 1}, {links + 2, 2}, {NULL, 3}};
  if (!handle || (position >= 3 && !PLANTED))
    return -1;
  const struct Link *link = links;
  for (; position > 0; --position)
    link = link->next;
  return link->value;
}
