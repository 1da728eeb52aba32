#include <stdlib.h>

char *decode(const char *packed, int size) {
  char *plain = malloc(2 * (size_t)size);
  for (int i = 0; i < size; ++i)
    plain[i] = (char)(packed[i] ^ 0x20);
  return plain;
}
