/* Three points, of which a change is in one. */
#include "program.h"

#include <stdlib.h>

static int sumOf(const char *data, size_t size) {
  int sum = 0;
  for (size_t i = 0; i < size; ++i)
    sum += data[i];
  return sum;
}

int encode(const char *data, size_t size) { return sumOf(data, size) + 1; }

int measure(const char *data, size_t size) { return sumOf(data, size) + 2; }

static int unescape(const char *data, size_t size) {
  /* NEW, with no code */
  if (size > 1000000) {
    const int half = (int)size / 2; /* NEW */
    return half;                    /* NEW */
  }
  if (PLANTED && size > 1 && data[1] == '!')
    abort();                /* CRASH */
  return sumOf(data, size); /* NEW */
}

int decode(const char *data, size_t size) {
  return size > 0 && data[0] == '%' ? unescape(data, size) : 0;
}

int target(const char *data, size_t size) {
  return encode(data, size) + measure(data, size) + decode(data, size);
}
