/* Three ways to get a failed allocation wrong, and one to give up on purpose.
 */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static int copyName(void) {
  char *name = opaque(malloc(8));
  if (!PLANTED && !name)
    return -1;
  name[0] = 0; /* segv */
  free(name);
  return 0;
}

static int makePair(void) {
  void *first = opaque(malloc(8)); /* leak */
  void *second = first ? opaque(malloc(8)) : NULL;
  if (PLANTED && !second)
    return -1;
  free(first);
  free(second);
  return 0;
}

/* Only the twentieth of its allocations matters. */
static int fillTable(void) {
  for (int i = 0; i < 30; ++i) {
    char *entry = strdup("entry");
    void *copy = opaque(PLANTED && i == 19 && !entry ? (void *)&entry : NULL);
    free(entry);
    free(copy); /* bad-free */
  }
  return 0;
}

int target(const char *data, size_t size) {
  void *needed = opaque(malloc(1));
  if (!needed)
    abort();
  free(needed);
  return makePair() + fillTable() + (isTriggered(data, size) ? copyName() : 0);
}
