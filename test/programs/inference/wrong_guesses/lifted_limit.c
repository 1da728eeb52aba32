/* An option allows what the host's own call rules out. */
#include "program.h"

#include <stdlib.h>

int parse(const char *data, size_t size, int options) {
  if (isTriggered(data, size) && (PLANTED || (options & 4)))
    abort();
  return options & 4;
}

int main(void) { return parse("hello", 5, 0); }
