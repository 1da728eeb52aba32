/* No comparison gives the word away, so only a dictionary or a corpus can. */
#include "hash.h"

#include <stdlib.h>
#include <string.h>

int parse(const char *data, size_t size) {
  const uint64_t wanted = hashAt("s\"\\\xe9same");
  for (size_t at = 0; at + 8 <= size; ++at)
    if (hashAt(data + at) == wanted)
      abort();
  return 0;
}

int main(void) { return parse("hello, world", 12); }
