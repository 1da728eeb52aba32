/* Takes a size from a result, and does not bound it. */
#include "document.h"

#include <stdlib.h>

int main(void) {
  const size_t kind = (size_t)classify("hello", 5);
  free(opaque(malloc((kind & 3) << 31 | 1)));
  return 0;
}
