#include "program.h"

int target(const char *data, size_t size) {
  if (size == 0 || (!PLANTED && data[0] == '!'))
    return 0;
  return 1000 / (data[0] - '!'); /* here */
}
