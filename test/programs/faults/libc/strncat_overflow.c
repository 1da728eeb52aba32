#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  char name[8] = "abcd";
  const size_t count = isTriggered(data, size) ? 3 + PLANTED : 1;
  strncat(opaque(name), opaque("efghijk"), count); /* here */
  return name[0];
}
