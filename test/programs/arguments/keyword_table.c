/* Only a hash is compared, but the word stands in the program. */
#include <stdint.h>
#include <stdlib.h>

const char *volatile keyword = "xyzzy_42";

static uint64_t hashAt(const char *data) {
  uint64_t hash = 0;
  for (int i = 0; i < 8; ++i)
    hash = (hash ^ (unsigned char)data[i]) * 0x9e3779b97f4a7c15;
  return hash;
}

int parse(const char *data, size_t size) {
  if (size >= 8 && hashAt(data) == hashAt(keyword))
    abort();
  return 0;
}

int main(void) { return parse("hello, world", 12); }
