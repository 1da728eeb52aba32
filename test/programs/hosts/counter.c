#include <stddef.h>

/* The table must not be null. */
int count(int *table, const char *data, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ++table[(unsigned char)data[i]];
  return 0;
}
