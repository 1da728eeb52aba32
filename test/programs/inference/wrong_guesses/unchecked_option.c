/* With the option, the caller promises that the input is well formed. */
#include "program.h"

int parse(const char *data, size_t size, int options) {
  if (!(options & 8) && isTriggered(data, size))
    return -1;
  return isTriggered(data, size) ? data[size] : 0;
}

int main(void) { return parse("hello", 5, 0); }
