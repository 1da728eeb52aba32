#include "program.h"

#include <stdio.h>
#include <stdlib.h>

int target(const char *data, size_t size) {
  char *text = opaque(malloc(1));
  *text = PLANTED && isTriggered(data, size) ? 'a' : 0;
  puts(text); /* here */
  free(text);
  return 0;
}
