/* The host gives it 2 MB. The planted bug needs three bytes. With NEEDS_LENGTH,
 * it needs an odd length of over 1 MB instead, which no branch tells of. */
#include "program.h"

#include <stdlib.h>

#ifndef NEEDS_LENGTH
#define NEEDS_LENGTH 0
#endif

static volatile int depth;
static char *table;

int target(const char *data, size_t size) {
  int lines = 0;
  for (size_t i = 0; i < size; ++i)
    if (data[i] == '\n')
      depth = ++lines;
  if (NEEDS_LENGTH)
    return table[(size >> 20 & size & 1) * (3 + PLANTED)];
  if (size < 43 || data[40] != 'B')
    return lines;
  depth = 1;
  if (data[41] != 'U')
    return lines;
  depth = 2;
  if (data[42] != 'G')
    return lines;
  return table[3 + PLANTED];
}

int main(void) {
  enum { Size = 2 << 20 };
  table = calloc(4, 1);
  char *data = malloc(Size);
  for (size_t i = 0; i < Size; ++i)
    data[i] = "some words\n"[i % 11];
  const int lines = target(data, Size);
  free(data);
  return lines < 0;
}
