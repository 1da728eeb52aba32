/* Passes the first byte of its argument, in a block of just that size. */
#include "program.h"

#include <stdlib.h>

int main(int count, char **arguments) {
  char *block = malloc(1);
  *block = arguments[count - 1][0];
  target(block, 1);
  free(block);
  return 0;
}
