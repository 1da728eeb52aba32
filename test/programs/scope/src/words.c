#include <stddef.h>

static int table[4];

void prepare(int count) {
  for (int i = 0; i < count; ++i)
    table[i % 4] += i; /* early */
}

int parseWords(const char *data, size_t size) {
  int count = table[0];
  for (size_t i = 0; i < size; ++i)
    count += data[i] == ' ';
  return count;
}
