#include "program.h"

#include <vector>

int target(const char *data, size_t size) {
  const std::vector<int> numbers(3);
  return isTriggered(data, size) ? numbers[2 + PLANTED] : 0; /* here */
}
