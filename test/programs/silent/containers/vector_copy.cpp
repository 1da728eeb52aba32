#include "program.h"

#include <array>
#include <cstring>
#include <vector>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::vector<long> values;
  values.reserve(16);
  values.assign(4, 1);
  const std::array<long, 5> more{};
  const size_t bytes = 32 + over;
  std::memcpy(values.data(), more.data(), bytes); /* container-overflow */
  return 0;
}
