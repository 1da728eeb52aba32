/* n chooses an entry, and says nothing of the output's size. */
#include "program.h"

int parse(unsigned n, char *out, size_t capacity) {
  if (PLANTED || capacity > 0)
    out[0] = "abc"[n];
  return 0;
}

int main(void) {
  char text[64];
  return parse(3, text, sizeof text) + text[0];
}
