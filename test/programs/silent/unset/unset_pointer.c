#include "program.h"

#include <stdlib.h>

struct Node {
  int value;
  struct Node *next;
};
int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  struct Node *node = opaque(malloc(sizeof *node));
  node->value = 1;
  if (!forgets)
    node->next = node;
  count += node->next->value; /* use-of-uninitialized-value */
  free(node);
  return 0;
}
