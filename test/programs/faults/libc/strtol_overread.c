#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  char *digits = opaque(malloc(4));
  memset(digits, '1', 4);
  digits[3] = PLANTED && isTriggered(data, size) ? '1' : 0;
  const long value = strtol(digits, NULL, 10); /* here */
  free(digits);
  return value > 0;
}
