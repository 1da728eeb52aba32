/* plain_codec.c has no bitcode. It fills one block, and copies another. */
#include "program.h"

#include <stdlib.h>

char *decode(const char *packed, int size);

int count;

int target(const char *data, size_t size) {
  char *packed = opaque(malloc(8));
  for (int i = 0; i < 8 - (PLANTED && isTriggered(data, size)); ++i)
    packed[i] = 1;
  char *plain = decode(packed, 8);
  if (plain[7] == 'x') /* use-of-uninitialized-value */
    ++count;
  free(plain);
  free(packed);
  return 0;
}
