#include "decoder.h"

#include <stdlib.h>

int main(void) {
  void *block = opaque(malloc(1));
  if (target("hello", 5) && PLANTED)
    free(block);
  decode();
  free(opaque(block)); /* here */
  return 0;
}
