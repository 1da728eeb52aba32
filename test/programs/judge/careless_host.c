#include "program.h"

#include <stdlib.h>

int main(void) {
  target("hello", 5);
  volatile char *block = malloc(8);
  block[0] = 0;
  free((char *)block);
  return 0;
}
