/* As a viewer does for the rows of an image that claims to be huge. */
#include "decoder.h"

#include <stdlib.h>

int main(void) {
  const int rows = target("hello", 5) ? 60000 : 1;
  for (int i = 0; i < rows; ++i)
    opaque(malloc(60000));
  return decode() != 1;
}
