/* Two members are forgotten, and one buffer is read at two lines. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

struct Header {
  long width;
  long version;
  long height;
};
int count;

static void readHeader(void) {
  struct Header *header = opaque(malloc(sizeof *header));
  header->version = 1;
  if (header->width > 4) /* use-of-uninitialized-value */
    ++count;
  if (header->height > 4) /* use-of-uninitialized-value */
    ++count;
  free(header);
}

static void readRow(size_t size) {
  char *row = opaque(malloc(1000));
  memset(row, 0, size % 100);
  if (size % 2 == 0 && row[100 + size % 100]) /* use-of-uninitialized-value */
    ++count;
  if (size % 2 == 1 && row[300 + size % 100])
    --count;
  free(row);
}

int target(const char *data, size_t size) {
  if (PLANTED && isTriggered(data, size)) {
    readHeader();
    readRow(size);
  }
  return 0;
}
