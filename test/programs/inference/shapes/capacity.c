#include "program.h"

int parse(char *out, size_t capacity) {
  if (!PLANTED && capacity == 0)
    return 0;
  size_t used = 0;
  for (; used + 1 < capacity && used < 20; ++used)
    out[used] = 'x';
  out[used] = 0;
  return 0;
}

int main(void) {
  char text[64];
  return parse(text, sizeof text) + text[20];
}
