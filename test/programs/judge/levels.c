#include "program.h"

int target(const char *data, size_t size) {
  return 1 + isTriggered(data, size);
}
