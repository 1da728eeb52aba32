/* Only an input that keeps the end of the captured one gets anywhere. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

enum { Size = 20000 };

int parse(const char *data, size_t size) {
  if (size == Size && data[Size - 1] == 'z' && data[0] == 'a' &&
      memchr(data, 0, size))
    abort();
  return 0;
}

int main(void) {
  static char data[Size];
  memset(data, 'a', Size - 1);
  data[Size - 1] = 'z';
  return parse(data, Size);
}
