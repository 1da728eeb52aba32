#include "program.h"

#include <vector>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::vector<long> values;
  values.reserve(16);
  values.assign(4, 1);
  const long &last = values.back();
  if (over)
    values.pop_back();
  return static_cast<int>(last); /* container-overflow */
}
