#include "program.h"

#include <stdlib.h>

void setUp(void) {
  static struct Link {
    struct Link *next;
  } *last;
  for (int i = 0; i < 1000000; ++i) {
    struct Link *block = malloc(sizeof *block);
    block->next = last;
    last = block;
  }
}
