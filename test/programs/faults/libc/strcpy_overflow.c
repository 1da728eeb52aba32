#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  char *block = opaque(malloc(5 - PLANTED));
  const char *word = opaque(isTriggered(data, size) ? "four" : "one");
  strcpy(block, word); /* here */
  free(block);
  return 0;
}
