#include "program.h"

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
