/* The data has to lie within the buffer that the reader was given. */
#include "program.h"

#include <assert.h>

static char buffer[16] = "hello";

int parse(const char *data, size_t size) {
  if (isTriggered(data, size))
    assert((size_t)data - (size_t)buffer < sizeof buffer);
  return 0;
}

int main(void) { return parse(buffer, 5); }
