#include "program.h"

#include <vector>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::vector<long> values;
  values.reserve(16);
  values.assign(4, 1);
  long *first = values.data();
  first[3 + over] = 2; /* container-overflow */
  return 0;
}
