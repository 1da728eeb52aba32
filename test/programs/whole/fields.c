#include "fields.h"

int parseFields(const char *data, size_t size) {
  if (size > 4 && data[0] == 'F' && data[1] == 'L' && data[2] == 'D')
    return 1;
  if (size > 1 && data[0] == '?')
    return 2;
  return 0;
}
