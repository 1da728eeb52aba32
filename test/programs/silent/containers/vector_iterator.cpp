#include "program.h"

#include <vector>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::vector<long> values;
  values.reserve(16);
  values.assign(4, 1);
  const auto last = values.end() - 1 + over;
  return static_cast<int>(*last); /* container-overflow */
}
