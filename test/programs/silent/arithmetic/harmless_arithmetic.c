/* Its results are only stored, limited, shown and returned. */
#include "program.h"

#include <stdio.h>

int hash;
short samples[4];
int counts[16];

static int clip(int value) {
  if (value < -32768)
    return -32768;
  return value > 32767 ? 32767 : value;
}

__attribute__((no_sanitize("signed-integer-overflow"))) static int
mix(int value) {
  return value * 1103515245;
}

int target(const char *data, size_t size) {
  int sum = 0x7fffff00;
  for (size_t i = 0; i < size; ++i) {
    sum = sum * 31 + data[i];
    samples[i % 4] = (short)clip(sum);
    int level = sum >> 3;
    if (level > 100)
      level = 100;
    samples[0] = (short)level;
  }
  ++counts[mix((int)size + 7) & 15];
  /* It fits, though not once it is rounded to a double. */
  const long double largest = 9223372036854775807.0L - size % 2;
  ++counts[(long)largest & 15];
  hash = sum << (size + 30);
  printf("%d\n", sum);
  return sum;
}
