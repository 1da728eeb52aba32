#include "program.h"

int counts[16];

int target(const char *data, size_t size) {
  const int isLarge = PLANTED && isTriggered(data, size);
  const double position = isLarge ? 1e20 : 3;
  const int slot = (int)position; /* float-cast-overflow */
  ++counts[slot & 15];
  return 0;
}
