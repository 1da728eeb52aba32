#include "program.h"

/* Correct, as no call uses more than it is given. */
int main(void) {
  char buffer[4096] = "ab.cd.";
  const char *next = opaque(buffer);
  for (size_t left = 6; left > 0;) {
    const int used = target(next, left);
    if (used <= 0)
      return 1;
    next += used;
    left -= used;
  }
  return 0;
}
