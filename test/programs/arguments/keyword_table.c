/* Only a hash is compared, but the word stands in the program. */
#include "hash.h"

#include <stdlib.h>

const char *volatile keyword = "xyzzy_42";

int parse(const char *data, size_t size) {
  if (size >= 8 && hashAt(data) == hashAt(keyword))
    abort();
  return 0;
}

int main(void) { return parse("hello, world", 12); }
