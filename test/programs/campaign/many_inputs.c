/* Inputs of one shape, which together pass a small image's room for seeds. */
#include "program.h"

#include <stdio.h>
#include <string.h>

int target(const char *data, size_t size) {
  return size > 0 ? data[size - 1] : 0;
}

int main(void) {
  static char text[50000];
  for (int i = 0; i < 40; ++i) {
    memset(text, 'a', sizeof text);
    text[sprintf(text, "input %d", 100 + i)] = ' ';
    target(opaque(text), sizeof text);
  }
  return 0;
}
