#include "decoder.h"

#include <stdlib.h>

/* The real run overflows its own buffer, and gets away with it. */
int main(void) {
  char *copy = malloc(5 - PLANTED);
  copyOut(copy, "hell", 4);
  target(copy, 4);
  decode();
  lookUp(NULL);
  copyOut(copy, "world", 5);
  free(copy);
  return 0;
}
