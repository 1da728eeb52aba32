#include "program.h"

const char *const names[] = {"one", "two"};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  return names[-over] == data; /* global-buffer-overflow */
}
