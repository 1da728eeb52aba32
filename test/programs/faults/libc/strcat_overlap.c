#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  char text[32] = "abcd";
  const char *more = PLANTED && isTriggered(data, size) ? text + 2 : "cd";
  strcat(opaque(text), more); /* here */
  return text[0];
}
