#include "program.h"

extern const char *const colours[];
extern const int widths[];

int target(const char *data, size_t size) {
  if (size == 0)
    return 0;
  const int index = (data[0] == '!') * (1 + PLANTED);
  return size % 2 ? widths[index] : colours[index] != NULL;
}
