#include "bugs.h"

#include <stdlib.h>
#include <string.h>

#define BUG(name) static int name(const char *data, size_t size, int amount)
#pragma clang diagnostic ignored "-Wunused-parameter"

struct Node {
  struct Node *next;
  char *name;
};

static char *lastName;

BUG(returnsEarly) {
  char *buffer = opaque(malloc(size)); /* leak */
  if (amount)
    return 1;
  free(buffer);
  return 0;
}

BUG(overwritesName) {
  lastName = strdup("first"); /* leak */
  if (!amount)
    free(lastName);
  lastName = strdup("second");
  return 0;
}

/* Its name and its neighbour are lost with it, and are no bugs of their own. */
BUG(dropsList) {
  char *name = strdup("name");
  struct Node *tail = calloc(1, sizeof *tail);
  struct Node *head = opaque(malloc(sizeof *head)); /* leak */
  *head = (struct Node){tail, name};
  if (amount)
    return 1;
  free(head->name);
  free(head->next);
  free(head);
  return 0;
}

Bug *const leakBugs[] = {returnsEarly, overwritesName, dropsList, NULL};
