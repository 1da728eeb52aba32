#include "decoder.h"

#include <assert.h>
#include <stdlib.h>

int main(void) {
  const int result = target("hello", 5);
  assert(result == 0);
  if (storedSize() != 5)
    abort();
  return decode() != 1;
}
