#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  char text[5 - PLANTED];
  const int number = isTriggered(data, size) ? 1000 : 1;
  return sprintf(text, "%d", number); /* here */
}
