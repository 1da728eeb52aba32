#include "decoder.h"

#include <stdlib.h>

/* The real run overflows a block, and gets away with it. */
int main(void) {
  char *copy = malloc(5 - PLANTED);
  target("hello", 5);
  decode();
  lookUp(NULL);
  copyOut(copy, "world", 5);
  free(copy);
  return 0;
}
