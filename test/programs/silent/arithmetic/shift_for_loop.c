#include "program.h"

char cells[16];

int target(const char *data, size_t size) {
  const int isLarge = PLANTED && isTriggered(data, size);
  const int bits = isLarge ? 34 : 2;
  const int count = 1 << bits; /* invalid-shift-exponent */
  for (int i = 0; i < count && i < 16; ++i)
    cells[i] = 1;
  return 0;
}
