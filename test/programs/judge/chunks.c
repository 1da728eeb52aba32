/* The inner function trusts its caller, whose check lets one value too many
 * through if PLANTED. Only a whole chunk with its tag gets that far. */
#include "program.h"

#include <string.h>

static volatile char channels[24];

__attribute__((visibility("hidden"), noinline)) int
mixChunk(const unsigned char *chunk, size_t size) {
  return size < 2 ? 0 : channels[chunk[0] % 32];
}

int target(const char *data, size_t size) {
  if (size < 5 || memcmp(data, "hel", 3) != 0 ||
      (unsigned char)data[3] % 32 >= 24 + PLANTED)
    return -1;
  return mixChunk((const unsigned char *)data + 3, size - 3);
}
