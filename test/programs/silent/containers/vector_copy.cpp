#include "program.h"

#include <cstring>
#include <vector>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::vector<long> values;
  values.reserve(16);
  values.assign(4, 1);
  std::memcpy(values.data(), "0123456789012345678901234567890123456789",
              32 + over); /* container-overflow */
  return 0;
}
