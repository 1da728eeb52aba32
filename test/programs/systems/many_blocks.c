#include "program.h"

#include <stdlib.h>

void setUp(void) {
  static void *last;
  for (int i = 0; i < 1000000; ++i) {
    void **block = malloc(sizeof *block);
    *block = last;
    last = block;
  }
}
