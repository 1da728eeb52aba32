/* Holds two more megabytes that do not compress at each call. */
#include "program.h"

#include <stdlib.h>

int main(void) {
  enum { Words = 1 << 19 };
  for (int call = 0; call < 4; ++call) {
    int *block = opaque(malloc(Words * sizeof *block));
    for (int i = 0; i < Words; ++i)
      block[i] = (int)mrand48();
    target("hello", 5);
  }
  return 0;
}
