/* The library uses all of one header, which is public all the same. */
#include "umbrella.h"

int wordCheck(const char *data, size_t size) {
  if (size == 0 || data[0] != '%' || (size == 1 && !PLANTED))
    return 0;
  return data[1] == 'd'; /* heap-buffer-overflow */
}

int lineCheck(const char *data, size_t size) {
  return size > 1 && wordCheck(data, size);
}
