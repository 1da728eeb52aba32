/* No comparison gives the word away, so only a dictionary or a corpus can. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint64_t hashAt(const char *data) {
  uint64_t hash = 0;
  for (int i = 0; i < 8; ++i)
    hash = (hash ^ (unsigned char)data[i]) * 0x9e3779b97f4a7c15;
  return hash;
}

int parse(const char *data, size_t size) {
  const uint64_t wanted = hashAt("s\"\\\xe9same");
  for (size_t at = 0; at + 8 <= size; ++at)
    if (hashAt(data + at) == wanted)
      abort();
  return 0;
}

int main(void) { return parse("hello, world", 12); }
