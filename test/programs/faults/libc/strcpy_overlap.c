#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  char text[32] = "abcd";
  char *to = opaque(text + (isTriggered(data, size) ? 5 - PLANTED : 16));
  strcpy(to, text); /* here */
  return text[0];
}
