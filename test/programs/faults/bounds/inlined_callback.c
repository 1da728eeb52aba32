/* A pointer whose function the JIT can see is still the one that the host has.
 */
#include "program.h"

#include <assert.h>
#include <stdlib.h>

typedef int (*Reader)(const char *, size_t);

static Reader volatile fromBefore;
static Reader volatile fromNow;

static int readAt(const char *block, size_t index) {
  return block[index]; /* here */
}

static const Reader readers[] = {readAt, NULL};

static int readLast(Reader reader, const char *block, size_t size) {
  fromNow = reader;
  return reader(block, size - 1 + PLANTED);
}

void setUp(void) { fromBefore = readAt; }

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  char *block = opaque(calloc(4, 1));
  const int last = readLast(readers[0], block, 4);
  assert(fromNow == fromBefore && fromBefore == readAt);
  free(block);
  return last;
}
