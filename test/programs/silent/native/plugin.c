#include "program.h"

char line[8];

int parse(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  return line[7 + over]; /* global-buffer-overflow */
}
