#include "decoder.h"

#include <stdlib.h>
#include <string.h>

/* Correct, as long as both calls see the same buffer. */
int main(void) {
  char *buffer = strdup("hello");
  target(buffer, 5);
  char *copy = malloc(storedSize());
  copyOut(copy, buffer, 5);
  free(copy);
  free(buffer);
  return 0;
}
