/* Takes an error code for an index. */
#include "document.h"

#include <stdlib.h>

__attribute__((noinline)) void count(char *counts, int kind) { ++counts[kind]; }

int main(void) {
  char *counts = calloc(4, 1);
  count(counts, classify("hello", 5));
  free(counts);
  return 0;
}
