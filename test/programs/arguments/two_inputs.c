#include "program.h"

#include <string.h>

int parse(const char *key, const void *value, size_t valueSize) {
  if (strlen(key) > 0 && isTriggered(value, valueSize))
    return ((const char *)value)[valueSize - 1 + PLANTED];
  return 0;
}

int main(void) { return parse("colour", "green", 5); }
