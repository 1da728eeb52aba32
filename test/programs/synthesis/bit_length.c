#include "handle.h"

static int sum(const uint8_t *bytes, unsigned count) {
  return count == 0 ? 0 : bytes[count - 1] + sum(bytes, count - 1);
}

/* Takes a tag of four bytes, and then that many bits. */
int handleBits(const uint8_t *data, unsigned bitlen) {
  return bitlen > 64 ? -1 : sum(data, 4 + (bitlen + 7) / 8);
}
