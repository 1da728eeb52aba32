#include "decoder.h"

/* After a million steps it reaches one more line of the library. */
int main(void) {
  target("hello", 5);
  for (int i = 0; i < 1000000; ++i)
    decode();
  return storedSize() != 5;
}
