#include "program.h"

int rarelyUsed(const char *data, size_t size);
int unused(int number);

int (*volatile neverCalled)(int) = unused;

int target(const char *data, size_t size) {
  int digits = 0;
  for (size_t i = 0; i < size; ++i)
    digits += data[i] >= '0' && data[i] <= '9';
  return isTriggered(data, size) ? rarelyUsed(data, size) : digits;
}
