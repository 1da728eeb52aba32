#include "program.h"

#include <vector>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::vector<long> values;
  values.reserve(16);
  values.assign(4, 1);
  return static_cast<int>(values[3 + over]); /* container-overflow */
}
