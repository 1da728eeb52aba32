#include "program.h"

int target(const char *data, size_t size) {
  auto *numbers = static_cast<int *>(opaque(new int[4]));
  if (PLANTED && isTriggered(data, size))
    delete numbers; // here
  else
    delete[] numbers;
  return 0;
}
