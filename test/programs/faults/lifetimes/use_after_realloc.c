#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  char *first = calloc(1, 8);
  char *second = realloc(first, 9);
  const char *used = PLANTED && isTriggered(data, size) ? first : second;
  const char result = *used; /* here */
  free(second);
  return result;
}
