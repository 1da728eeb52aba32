/* An optimiser would call `lengthOf` once. */
#include "program.h"

__attribute__((pure, noinline)) size_t lengthOf(const char *data, size_t size) {
  size_t length = 0;
  while (length < size && data[length] != 0)
    ++length;
  return length;
}

int target(const char *data, size_t size) {
  int sum = 0;
  for (size_t i = 0; i < lengthOf(data, size); ++i)
    sum += data[i];
  return sum;
}
