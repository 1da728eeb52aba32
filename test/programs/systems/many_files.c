#include "many_files.h"

int (*lookers[8192])(const char *data, size_t size, unsigned isOn);
unsigned joinCount;

int target(const char *data, size_t size) {
  int sum = 0;
  for (unsigned count = joinCount, i = 0; i < count; ++i)
    sum += lookers[i](data, size, i == count - 1);
  return sum > 0 && isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
